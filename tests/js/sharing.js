// Runs our runtime beside clips and on a clone, frame after frame. Prints as JSON how far each case ends from what it should.
// Usage: node sharing.js BAKED.glb, a face on `osipa` with a clip named `take`.

import { AnimationClip, AnimationMixer, Group, Mesh, Object3D, QuaternionKeyframeTrack } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Face } from "../../src/export/runtime/rigsmith.js";
import { load } from "./load.js";

/** @param {Object3D} scene */
function state(scene) {
  const numbers = ["jaw", "eye_left"].flatMap((name) => scene.getObjectByName(name)?.quaternion.toArray() ?? [NaN]);
  scene.traverse((object) => object instanceof Mesh && numbers.push(...(object.morphTargetInfluences ?? [])));
  return numbers;
}

/** @type {(a: Object3D, b: Object3D) => number} */
function apart(a, b) {
  const other = state(b);
  return Math.max(...state(a).map((own, index) => Math.abs(own - other[index])));
}

const gltf = await load(process.argv[2]);
const [rest, alone, beside, turned, posed] = Array.from({ length: 5 }, () => clone(gltf.scene));
const take = /** @type {AnimationClip} */ (gltf.animations.find((clip) => clip.name === "take"));
const mixers = [alone, beside].map((scene) => new AnimationMixer(scene));
mixers.forEach((mixer) => mixer.clipAction(take).play());
const [besideFace, turnedFace, posedFace] = await Promise.all(
  [beside, turned, posed].map((scene) => Face.attach(gltf, scene)),
);
let baked = 0;
for (let frame = 0; frame < 19; frame++) {
  mixers.forEach((mixer) => mixer.update(0.05));
  besideFace.update();
  baked = Math.max(baked, apart(alone, beside));
}

// A body's clip has a still track for the jaw.
[turnedFace, posedFace].forEach((face) => face.set("jawOpen", 1).look(20, 0).update());
const still = new AnimationMixer(turned);
still
  .clipAction(
    new AnimationClip("walk", 1, [new QuaternionKeyframeTrack("jaw.quaternion", [0, 1], [0, 0, 0, 1, 0, 0, 0, 1])]),
  )
  .play();
for (let frame = 0; frame < 3; frame++) {
  still.update(0.1);
  turnedFace.update();
}

// A clone of a posed scene, with a prop, in a group.
const copy = clone(posed);
copy.getObjectByName("jaw")?.add(new Object3D());
const copyFace = await Face.attach(gltf, new Group().add(copy));
copyFace.update();
const cloneAtRest = apart(copy, rest);
copyFace.set("jawOpen", 1).look(20, 0).update();
console.log(
  JSON.stringify({
    baked,
    stillTrack: apart(turned, posed),
    cloneAtRest,
    clonePosed: apart(copy, posed),
    untouched: apart(posed, rest),
  }),
);
