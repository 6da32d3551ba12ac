// Loads a VRM with three-vrm, and prints as JSON what it has and what its expressions do to the mesh.
// Usage: node vrm.js FILE.vrm MIXES.json, where the second has expressions and their weights under each name.

import { readFile } from "node:fs/promises";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Mesh, Vector3 } from "three";
import { load } from "./load.js";

const [path, mixesPath] = process.argv.slice(2);
const gltf = await load(path, (loader) => loader.register((parser) => new VRMLoaderPlugin(parser)));
/** @type {import("@pixiv/three-vrm").VRM} */
const vrm = gltf.userData.vrm;
const manager = vrm.expressionManager;
/** @type {Mesh[]} */
const meshes = [];
vrm.scene.traverse((object) => object instanceof Mesh && meshes.push(object));

/** @param {Record<string, number>} weights `yaw` is the gaze in degrees. */
function positions({ yaw = 0, ...weights }) {
  manager?.resetValues();
  Object.entries(weights).forEach(([name, weight]) => manager?.setValue(name, weight));
  Object.assign(vrm.lookAt ?? {}, { yaw });
  vrm.update(0);
  vrm.scene.updateMatrixWorld(true);
  const at = (/** @type {Mesh} */ mesh, /** @type {number} */ vertex) =>
    mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
  return meshes.flatMap((mesh) =>
    Array.from({ length: mesh.geometry.getAttribute("position").count }, (_, vertex) => at(mesh, vertex)),
  );
}

const rest = positions({});
/** @type {[string, Record<string, number>][]} */
const mixes = Object.entries(JSON.parse(await readFile(mixesPath, "utf8")));
const travels = mixes.map(([name, weights]) => [
  name,
  1000 * positions(weights).reduce((most, at, vertex) => Math.max(most, at.distanceTo(rest[vertex])), 0),
]);
console.log(
  JSON.stringify({
    version: vrm.meta.metaVersion,
    presets: Object.keys(manager?.presetExpressionMap ?? {}),
    customs: Object.keys(manager?.customExpressionMap ?? {}),
    springs: vrm.springBoneManager?.joints.size ?? 0,
    toonMaterials: vrm.materials?.filter((material) => "isMToonMaterial" in material).length ?? 0,
    travelsMm: Object.fromEntries(travels),
  }),
);
