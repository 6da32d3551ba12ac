// Morphs and skins the mesh, as glTF does. It is done here and not on the GPU, so that no cap on targets or joints applies.

import { unpacked } from "./data.js";

export class Deformer {
  /**
   * @param {import("./data.js").Scene} scene
   * @param {number[]} [space] What stands above every root bone.
   */
  constructor(scene, space = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]) {
    this.space = space;
    this.bones = scene.bones;
    this.bound = [scene.positions, scene.normals].map((text) => new Float32Array(unpacked(text)));
    this.joints = new Uint16Array(unpacked(scene.joints));
    this.shares = new Float32Array(unpacked(scene.weights));
    this.targets = scene.targets.map(({ vertices, positions, normals }) => ({
      vertices: new Uint32Array(unpacked(vertices)),
      deltas: [positions, normals].map(({ step, steps }) => ({ step, steps: new Int16Array(unpacked(steps)) })),
    }));
    /** The positions and the normals of the last pose. */
    this.posed = this.bound.map((numbers) => numbers.slice());
  }

  /** @param {import("./data.js").Pose} pose */
  apply({ weights, bones }) {
    this.posed.forEach((numbers, attribute) => this.#morph(numbers, attribute, weights));
    /** @type {number[][]} */
    const worlds = [];
    this.bones.forEach(({ parent }, bone) =>
      worlds.push(joined(parent === null ? this.space : worlds[parent], matrixOf(bones[bone]))),
    );
    this.#skin(worlds.map((world, bone) => joined(world, this.bones[bone].inverseBind)));
  }

  /**
   * @param {Float32Array} numbers
   * @param {number} attribute
   * @param {number[]} weights
   */
  #morph(numbers, attribute, weights) {
    numbers.set(this.bound[attribute]);
    this.targets.forEach(({ vertices, deltas }, target) => {
      const { step, steps } = deltas[attribute];
      const scale = step * weights[target];
      for (let entry = 0; scale !== 0 && entry < vertices.length; entry++) {
        const at = 3 * vertices[entry];
        numbers[at] += steps[3 * entry] * scale;
        numbers[at + 1] += steps[3 * entry + 1] * scale;
        numbers[at + 2] += steps[3 * entry + 2] * scale;
      }
    });
  }

  /** @param {number[][]} matrices */
  #skin(matrices) {
    const [positions, normals] = this.posed;
    const m = new Float64Array(12);
    for (let vertex = 0, at = 0; at < positions.length; vertex++, at += 3) {
      m.fill(0);
      for (let slot = 4 * vertex; slot < 4 * vertex + 4 && this.shares[slot] > 0; slot++) {
        const own = matrices[this.joints[slot]];
        for (let index = 0; index < 12; index++) {
          m[index] += own[index] * this.shares[slot];
        }
      }
      const x = positions[at],
        y = positions[at + 1],
        z = positions[at + 2];
      const u = normals[at],
        v = normals[at + 1],
        w = normals[at + 2];
      for (let row = 0; row < 3; row++) {
        positions[at + row] = m[row] * x + m[3 + row] * y + m[6 + row] * z + m[9 + row];
        normals[at + row] = m[row] * u + m[3 + row] * v + m[6 + row] * w;
      }
    }
  }
}

// A matrix is four columns of three.

/** @param {import("./data.js").Transform} transform */
function matrixOf({ translation, rotation, scale }) {
  const length = Math.hypot(...rotation);
  const [x, y, z, w] = rotation.map((own) => own / length);
  const columns = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
  ];
  return [...columns.flatMap((column, axis) => column.map((own) => own * scale[axis])), ...translation];
}

/** @type {(outer: number[], inner: number[]) => number[]} */
const joined = (a, b) =>
  b.map((_, index) => {
    const [row, column] = [index % 3, index - (index % 3)];
    return (
      a[row] * b[column] + a[3 + row] * b[column + 1] + a[6 + row] * b[column + 2] + (column === 9 ? a[9 + row] : 0)
    );
  });
