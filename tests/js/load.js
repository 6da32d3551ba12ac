// Loads a glTF, GLB or FBX file with three.js's own loaders, in Node.

import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Group, LoadingManager, Texture } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { dracoLoader } from "./draco.js";

/**
 * @param {string} path
 * @param {(loader: GLTFLoader) => void} [extend]
 * @returns {Promise<import("three/addons/loaders/GLTFLoader.js").GLTF>}
 */
export async function load(path, extend) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(/** @type {any} */ (dracoLoader));
  loader.register((parser) => {
    // The loader fetches buffers as a browser does, so it is handed those that are not in the GLB.
    const loadBuffer = parser.loadBuffer.bind(parser);
    parser.loadBuffer = (index) => {
      const { uri } = parser.json.buffers[index];
      return uri === undefined ? loadBuffer(index) : readUri(uri, dirname(path));
    };
    // Node cannot decode images, and no vertex depends on one.
    parser.loadTextureImage = async () => new Texture();
    return { name: "without_a_browser" };
  });
  extend?.(loader);
  return loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
}

/**
 * The scene of an FBX, scaled to metres, and its takes.
 * @param {string} path
 */
export async function loadFbx(path) {
  const blank = { path: "", setPath() {}, load: () => new Texture() };
  const loader = new FBXLoader(new LoadingManager().addHandler(/./, /** @type {any} */ (blank)));
  const model = loader.parse(new Uint8Array(await readFile(path)).buffer, "");
  const scene = new Group().add(model);
  scene.scale.setScalar((model.userData.unitScaleFactor ?? 1) / 100);
  return { scene, animations: model.animations };
}

/**
 * @param {string} uri A base64 data URI or a relative path.
 * @param {string} folder
 * @returns {Promise<ArrayBuffer>}
 */
async function readUri(uri, folder) {
  const bytes = uri.startsWith("data:")
    ? Buffer.from(uri.slice(uri.indexOf(",") + 1), "base64")
    : await readFile(join(folder, decodeURIComponent(uri)));
  return new Uint8Array(bytes).buffer;
}
