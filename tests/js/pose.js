// Poses a model in three.js, and writes where its vertices go: pose after pose, as x, y, z in 64-bit floats.
// Usage: node pose.js MODEL POSES.json OUT.bin

import { open, readFile } from "node:fs/promises";
import {
  AdditiveAnimationBlendMode,
  AnimationMixer,
  AnimationUtils,
  Mesh,
  Object3D,
  SkinnedMesh,
  Vector3,
} from "three";
import { Face } from "../../src/export/runtime/rigsmith.js";
import { load } from "./load.js";

/**
 * What is left out of a pose stays as the file has it.
 * @typedef {object} Pose
 * @property {{ name: string, seconds: number }[]} [clips] Blended additively, each held at its time.
 * @property {{ translation: number[], rotation: number[], scale: number[] }[]} [bones] One for each joint.
 * @property {Record<string, number>} [weights] By target name. They are set after the clips.
 * @property {{ name: string, share?: number, seconds?: number }} [play] One clip as it is, held at a share of its length or a time.
 * @property {Record<string, { translation?: number[], rotation: number[] }>} [nodes] By the names in the file.
 * @property {Record<string, number>} [shapes] As `weights`, for targets that only some meshes have.
 * @property {Record<string, number>} [controls] For our runtime, which runs last, and only if this is given.
 * @property {[number, number]} [look]
 * @property {[number, number, number]} [lookAt]
 */

const [modelPath, posesPath, outPath] = process.argv.slice(2);
const gltf = await load(modelPath);
const { scene, animations } = gltf;
/** @type {Pose[]} */
const poses = JSON.parse(await readFile(posesPath, "utf8"));

/** @type {Mesh[]} */
const meshes = [];
scene.traverse((object) => object instanceof Mesh && meshes.push(object));
const joints = meshes.find((mesh) => mesh instanceof SkinnedMesh)?.skeleton.bones ?? [];
/** @type {import("three").Object3D[]} */
const objects = [];
scene.traverse((object) => objects.push(object));
const restObjects = objects.map((object) => new Object3D().copy(object, false));
const restWeights = meshes.map((mesh) => [...(mesh.morphTargetInfluences ?? [])]);
const additive = new Map(animations.map((clip) => [clip.name, AnimationUtils.makeClipAdditive(clip.clone())]));
const face = poses.some((pose) => pose.controls) ? await Face.attach(gltf) : undefined;

const out = await open(outPath, "w");
for (const pose of poses) {
  returnToRest();
  face?.reset();
  playClips(pose.clips ?? []);
  pose.bones?.forEach(({ translation, rotation, scale }, index) => {
    joints[index].position.fromArray(translation);
    joints[index].quaternion.fromArray(rotation);
    joints[index].scale.fromArray(scale);
  });
  if (pose.play) {
    play(pose.play);
  }
  Object.entries(pose.nodes ?? {}).forEach(([name, transform]) => place(name, transform));
  Object.entries(pose.shapes ?? {}).forEach(([name, weight]) => setWeight(name, weight, meshesWith(name)));
  Object.entries(pose.weights ?? {}).forEach(([name, weight]) => setWeight(name, weight, meshes));
  if (face && pose.controls) {
    Object.entries(pose.controls).forEach(([name, value]) => face.set(name, value));
    pose.look && face.look(...pose.look);
    pose.lookAt && face.lookAt(...pose.lookAt);
    face.update();
  }
  scene.updateMatrixWorld(true);
  for (const mesh of meshes) {
    await out.writeFile(new Uint8Array(positions(mesh).buffer));
  }
}
await out.close();

function returnToRest() {
  objects.forEach((object, index) => Object3D.prototype.copy.call(object, restObjects[index], false));
  meshes.forEach((mesh, index) => mesh.morphTargetInfluences?.splice(0, Infinity, ...restWeights[index]));
}

/** @param {NonNullable<Pose["clips"]>} clips */
function playClips(clips) {
  const mixer = new AnimationMixer(scene);
  for (const { name, seconds } of clips) {
    const clip = additive.get(name);
    if (!clip) {
      throw new Error(`no clip is named ${name}`);
    }
    const action = mixer.clipAction(clip, undefined, AdditiveAnimationBlendMode).play();
    action.paused = true;
    action.time = seconds;
  }
  mixer.update(0);
}

/** @param {NonNullable<Pose["play"]>} played */
function play({ name, share = 0, seconds }) {
  const clip = animations.find((clip) => clip.name === name);
  if (!clip) {
    throw new Error(`no clip is named ${name}`);
  }
  const mixer = new AnimationMixer(scene);
  Object.assign(mixer.clipAction(clip).play(), { paused: true, time: seconds ?? share * clip.duration });
  mixer.update(0);
}

/**
 * @param {string} name
 * @param {NonNullable<Pose["nodes"]>[string]} transform
 */
function place(name, { translation, rotation }) {
  const object = objects.find((object) => object.userData.name === name);
  if (!object) {
    throw new Error(`no node is named ${name}`);
  }
  object.quaternion.fromArray(rotation);
  object.position.fromArray(translation ?? object.position.toArray());
}

/** @param {string} name */
function meshesWith(name) {
  const found = meshes.filter((mesh) => mesh.morphTargetDictionary?.[name] !== undefined);
  if (found.length === 0) {
    throw new Error(`no mesh has a target named ${name}`);
  }
  return found;
}

/**
 * three.js makes a mesh of each primitive, so a weight is set on them all.
 * @param {string} name
 * @param {number} weight
 * @param {Mesh[]} owners
 */
function setWeight(name, weight, owners) {
  for (const { morphTargetDictionary, morphTargetInfluences } of owners) {
    const index = morphTargetDictionary?.[name];
    if (index === undefined || !morphTargetInfluences) {
      throw new Error(`a primitive has no target named ${name}`);
    }
    morphTargetInfluences[index] = weight;
  }
}

/**
 * Each vertex after morphs and skinning, in the scene's space.
 * @param {Mesh} mesh
 */
function positions(mesh) {
  const { count } = mesh.geometry.getAttribute("position");
  const numbers = new Float64Array(3 * count);
  const position = new Vector3();
  for (let vertex = 0; vertex < count; vertex++) {
    mesh
      .getVertexPosition(vertex, position)
      .applyMatrix4(mesh.matrixWorld)
      .toArray(numbers, 3 * vertex);
  }
  return numbers;
}
