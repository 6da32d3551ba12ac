// Poses a glTF or an FBX that was rigged elsewhere in three.js. It writes where the vertices of its triangles go, pose
// after pose as x, y, z in 64-bit floats, and prints each pose's bones as JSON. An FBX is given in metres.
// Usage: node foreign.js MODEL REQUEST.json OUT.bin

import { open, readFile } from "node:fs/promises";
import { AnimationMixer, Mesh, PropertyBinding, Quaternion, Vector3 } from "three";
import { load, loadFbx } from "./load.js";

/**
 * What is left out of a pose stays as the file has it.
 * @typedef {object} Pose
 * @property {number[]} [weights] For each target, in the order in which the scene first has them.
 * @property {Record<string, number[]>} [turns] By bone: a rotation that follows its own.
 * @property {[number, number]} [clip] Which of the clips, and when in it, each as a share from 0 up to 1.
 */

const [modelPath, requestPath, outPath] = process.argv.slice(2);
/** @type {{ bones?: string[], poses: Pose[] }} With `bones`, clips move only those. */
const request = JSON.parse(await readFile(requestPath, "utf8"));
const gltf = modelPath.endsWith(".fbx") ? undefined : await load(modelPath);
const { scene, animations } = gltf ?? (await loadFbx(modelPath));

/** @type {import("three").Object3D[]} */
const objects = [];
scene.traverse((object) => objects.push(object));
const meshes = objects.filter((object) => object instanceof Mesh);
const rests = objects.map(({ position, quaternion, scale }) => {
  return { at: position.clone(), turn: quaternion.clone(), scale: scale.clone() };
});
const restWeights = meshes.map((mesh) => [...(mesh.morphTargetInfluences ?? [])]);
/** @type {Map<string, import("three").Object3D>} A name that is taken gets a number, as in rigsmith. */
const bones = new Map();
for (const object of objects.filter((object) => nameOf(object))) {
  let name = nameOf(object);
  for (let number = 2; bones.has(name); number++) {
    name = `${nameOf(object)}_${number}`;
  }
  bones.set(name, object);
}
bones.forEach((_, name) => request.bones?.includes(name) || bones.delete(name));
const slots = targetSlots();

const out = await open(outPath, "w");
const posedBones = [];
for (const pose of request.poses) {
  objects.forEach((object, index) => {
    object.position.copy(rests[index].at);
    object.quaternion.copy(rests[index].turn);
    object.scale.copy(rests[index].scale);
  });
  meshes.forEach((mesh, index) => {
    const weights = slots[index].map((slot, target) => pose.weights?.[slot] ?? restWeights[index][target]);
    mesh.morphTargetInfluences?.splice(0, Infinity, ...weights);
  });
  if (pose.clip && animations.length > 0) {
    play(animations[Math.floor(pose.clip[0] * animations.length)], pose.clip[1]);
  }
  for (const [name, turn] of Object.entries(pose.turns ?? {})) {
    bones.get(name)?.quaternion.multiply(new Quaternion().fromArray(turn));
  }
  scene.updateMatrixWorld(true);
  const transforms = [...bones].map(([name, { position, quaternion, scale }]) => {
    return [name, [position.toArray(), quaternion.toArray(), scale.toArray()]];
  });
  posedBones.push(Object.fromEntries(transforms));
  for (const mesh of meshes) {
    const used = new Set(mesh.geometry.index?.array ?? Array(mesh.geometry.getAttribute("position").count).keys());
    const points = [...used].map((vertex) => mesh.getVertexPosition(vertex, new Vector3()));
    const numbers = points.flatMap((point) => point.applyMatrix4(mesh.matrixWorld).toArray());
    await out.writeFile(new Uint8Array(new Float64Array(numbers).buffer));
  }
}
await out.close();
console.log(JSON.stringify(posedBones));

/**
 * The name that the file gives a node, or that rigsmith does if it has none.
 * @param {import("three").Object3D} object
 * @returns {string}
 */
function nameOf(object) {
  if (!gltf) {
    return object.userData.originalName;
  }
  const node = gltf.parser.associations.get(object)?.nodes;
  return node === undefined ? "" : gltf.parser.json.nodes[node].name || `node_${node}`;
}

/** For each mesh, the place of each of its targets in a pose. Those of one name, or of one node, share a place. */
function targetSlots() {
  /** @type {Map<string, number>} */
  const places = new Map();
  return meshes.map((mesh) => {
    const node = nameOf(mesh) ? mesh : mesh.parent;
    const names = Object.entries(mesh.morphTargetDictionary ?? {}).sort((a, b) => a[1] - b[1]);
    return names.map(([name]) => {
      const key = /^\d+$/.test(name) ? `${node?.uuid} ${name}` : name;
      return places.get(key) ?? places.set(key, places.size).size - 1;
    });
  });
}

/**
 * @param {import("three").AnimationClip} whole
 * @param {number} share
 */
function play(whole, share) {
  const [clip, moved] = [whole.clone(), new Set([...bones.values()].flatMap(({ name, uuid }) => [name, uuid]))];
  clip.tracks = clip.tracks.filter((track) => {
    const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
    return !request.bones || (moved.has(nodeName) && propertyName !== "morphTargetInfluences");
  });
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(clip).play();
  mixer.update(share * clip.duration);
  // Some files round their keys to three places. three.js would shear by the excess, and rigsmith takes only rotations.
  bones.forEach((bone) => bone.quaternion.normalize());
}
