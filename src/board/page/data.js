// What rigsmith put in the page. Long lists of numbers are in base64.

/**
 * @typedef {import("../../export/runtime/rigsmith.js").Transform} Transform
 * @typedef {import("../../export/runtime/rigsmith.js").Gaze} Gaze
 * @typedef {import("../../export/runtime/rigsmith.js").Pose} Pose
 * @typedef {{ step: number, steps: string }} Deltas
 * @typedef {{ first: number, count: number, image: number | null, wrap: number[], cutoff: number, isBlended: boolean }} Piece
 * @typedef {{ name: string, target: number[], yaw: number, width: number }} View
 * @typedef {{ at: number[], view: number[], radius: number }} Mark
 */

/**
 * @typedef {Record<"positions" | "normals" | "uvs" | "colors" | "eyeballs" | "triangles" | "joints" | "weights", string> & {
 *   bones: { parent: number | null, rest: Transform, inverseBind: number[] }[],
 *   targets: { vertices: string, positions: Deltas, normals: Deltas }[],
 *   pieces: Piece[], images: (string | null)[], iris: number[], isTinted: boolean, views: View[]
 * }} Scene
 */

/**
 * A take has controls. A clip of the model has, for each key, ten numbers for each of its bones and one for each target.
 * @typedef {{ name: string, seconds: string } & (
 *   { controls: string, gazes: (Gaze | null)[] | null } | { bones: number[], targets: number[], numbers: string }
 * )} Clip
 */

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {boolean} isError
 * @property {string} fault
 * @property {string[][]} details
 * @property {number[]} controls
 * @property {Gaze | null} gaze
 * @property {Pose | null} held What to show, if the controls alone do not give it.
 * @property {Mark | null} mark
 */

/**
 * @type {{ rig: import("../../export/runtime/rigsmith.js").RigData, scene: Scene, clips: Clip[],
 *   findings: Finding[] | null, posesChecked: number | null }}
 */
export const data = JSON.parse(byId("data").textContent ?? "");

/** @param {string} text */
export function unpacked(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) {
    bytes[index] = characters.charCodeAt(index);
  }
  return bytes.buffer;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings among the children become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}
