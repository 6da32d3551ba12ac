// Google's Draco decoder, as three.js ships it, for its glTF loader. Its own wrapper needs a browser's workers.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { BufferAttribute, BufferGeometry } from "three";

const ARRAYS = { Float32Array, Int8Array, Int16Array, Uint8Array, Uint16Array, Uint32Array };

/** @returns {Promise<any>} */
async function start() {
  const require = createRequire(import.meta.url);
  const path = require.resolve("three/examples/jsm/libs/draco/gltf/draco_decoder.js");
  // It is a classic script in a package of modules, so it cannot be imported.
  const script = new Function("require", "__dirname", `${await readFile(path, "utf8")}; return DracoDecoderModule;`);
  return new Promise((resolve) => {
    script(require, "")({ onModuleLoaded: (/** @type {any} */ draco) => resolve({ draco }) });
  });
}

export const dracoLoader = {
  preload() {},

  /**
   * @param {ArrayBuffer} buffer
   * @param {(geometry: BufferGeometry) => void} done
   * @param {Record<string, number>} ids Draco's number for each attribute.
   * @param {Record<string, keyof typeof ARRAYS>} types
   */
  async decodeDracoFile(buffer, done, ids, types) {
    const { draco } = await start();
    const [decoder, mesh, geometry] = [new draco.Decoder(), new draco.Mesh(), new BufferGeometry()];
    const status = decoder.DecodeArrayToMesh(new Int8Array(buffer), buffer.byteLength, mesh);
    if (!status.ok()) {
      throw new Error(status.error_msg());
    }
    for (const [name, id] of Object.entries(ids)) {
      const [attribute, values] = [decoder.GetAttributeByUniqueId(mesh, id), new draco.DracoFloat32Array()];
      decoder.GetAttributeFloatForAllPoints(mesh, attribute, values);
      const numbers = Array.from({ length: values.size() }, (_, index) => values.GetValue(index));
      geometry.setAttribute(name, new BufferAttribute(new ARRAYS[types[name]](numbers), attribute.num_components()));
    }
    const [indices, face] = [/** @type {number[]} */ ([]), new draco.DracoInt32Array()];
    for (let index = 0; index < mesh.num_faces(); index++) {
      decoder.GetFaceFromMesh(mesh, index, face);
      indices.push(face.GetValue(0), face.GetValue(1), face.GetValue(2));
    }
    done(geometry.setIndex(indices));
  },
};
