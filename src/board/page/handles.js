// The board: a square with a handle for each Osipa box, and a slider for each other control.

import { element } from "./data.js";

/**
 * @typedef {import("../../export/runtime/rigsmith.js").Rig} Posable
 * @typedef {(controls: number[], values: number[]) => void} Setter
 * @typedef {{ node: HTMLElement, show: () => void }} Handle
 */

const KEY_STEP = 0.05;

/**
 * Each pair of sliders shares a row, with the character's left on the right, as it is on the face.
 * @param {Posable} rig
 * @param {Setter} set
 * @param {() => boolean} isLinked Whether a slider takes its other side along.
 * @returns {Record<"boxes" | "sliders" | "own", Handle[]>}
 */
export function handles(rig, set, isLinked) {
  const { boxes, controls, inherited = 0 } = rig.logic;
  const placed = new Set(boxes.flatMap(({ x, y }) => [x, y]));
  const all = {
    boxes: boxes.map((own) => box(rig, own, set)),
    sliders: /** @type {Handle[]} */ ([]),
    own: /** @type {Handle[]} */ ([]),
  };
  controls.forEach(({ name }, control) => {
    if (placed.has(control)) {
      return;
    }
    const isOpposed = /^(jaw|mouth)(Left|_L)$/i.test(name);
    const right = name.replace(/Left$/, "Right").replace(/([_.])L$/, "$1R");
    const twin = controls.findIndex((other, index) => other.name === right && index > control && !placed.has(index));
    const row = twin < 0 ? [control] : [twin, control];
    row.forEach((own) => placed.add(own));
    const made = row.map((own) =>
      slider(rig, own, (value) => {
        const moved = isLinked() && !isOpposed ? row : [own];
        set(
          moved,
          moved.map(() => value),
        );
      }),
    );
    const node = element("div", { class: "row" }, ...made.map((own) => own.node));
    all[control < controls.length - inherited ? "sliders" : "own"].push({
      node,
      show: () => made.forEach((own) => own.show()),
    });
  });
  return all;
}

/**
 * @param {Posable} rig
 * @param {number} control
 * @param {(value: number) => void} set
 * @returns {Handle}
 */
function slider(rig, control, set) {
  const { name, min, max } = rig.controls[control];
  const input = element("input", { type: "range", min: `${min}`, max: `${max}`, step: "0.01", "data-control": name });
  const number = element("span", { class: "number" });
  input.addEventListener("input", () => set(input.valueAsNumber));
  input.addEventListener("dblclick", () => set(0));
  const node = element(
    "label",
    { class: "slider", title: name },
    element("span", { class: "name" }, name),
    number,
    input,
  );
  const show = () => {
    input.valueAsNumber = rig.values[control];
    number.textContent = reading(rig, control);
    node.classList.toggle("on", rig.values[control] !== 0);
    const ends = [Math.min, Math.max].map((pick) => (100 * (pick(rig.values[control], 0) - min)) / (max - min));
    ["--from", "--to"].forEach((end, index) => input.style.setProperty(end, `${ends[index]}%`));
  };
  return { node, show };
}

/**
 * @param {Posable} rig
 * @param {{ name: string, x: number, y: number }} axes
 * @param {Setter} set
 * @returns {Handle}
 */
function box(rig, { name, x, y }, set) {
  // A jaw is pulled down to open it.
  const { min, max } = rig.controls[y];
  const way = /^jaw_?open$/i.test(rig.controls[y].name) ? -1 : 1;
  const [across, up] = [rig.controls[x], { ...rig.controls[y], ...(way < 0 && { min: max, max: min }) }];
  const share = (/** @type {number} */ value, /** @type {typeof up} */ { min, max }) =>
    `${(100 * (value - min)) / (max - min || 1)}%`;
  const knob = element("div", { class: "knob" });
  const title = `${across.name} across, ${up.name} ${way < 0 ? "down" : "up"}`;
  const square = element(
    "div",
    { class: "square", tabindex: "0", role: "group", "aria-label": title, title, "data-box": name },
    knob,
  );
  square.style.setProperty("--x", share(0, across));
  square.style.setProperty("--y", share(0, up));
  const drag = (/** @type {PointerEvent} */ event) => {
    const { left, bottom, width, height } = square.getBoundingClientRect();
    const at = (/** @type {number} */ part, /** @type {typeof up} */ { min, max }) =>
      Math.round(100 * (min + part * (max - min))) / 100;
    set([x, y], [at((event.clientX - left) / width, across), at((bottom - event.clientY) / height, up)]);
  };
  square.addEventListener("pointerdown", (event) => {
    square.setPointerCapture(event.pointerId);
    drag(event);
  });
  square.addEventListener("pointermove", (event) => square.hasPointerCapture(event.pointerId) && drag(event));
  square.addEventListener("dblclick", () => set([x, y], [0, 0]));
  square.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, way], ArrowDown: [0, -way] }[event.key];
    if (step) {
      event.preventDefault();
      set(
        [x, y],
        [x, y].map((control, axis) => rig.values[control] + KEY_STEP * step[axis]),
      );
    }
  });
  const number = element("span", { class: "number" });
  const show = () => {
    Object.assign(knob.style, { left: share(rig.values[x], across), bottom: share(rig.values[y], up) });
    number.textContent = `${reading(rig, x)}, ${reading(rig, y)}`;
  };
  return { node: element("div", { class: "box" }, square, element("span", { class: "name" }, name), number), show };
}

/**
 * A control's value, and what a limit makes of it.
 * @param {Posable} rig
 * @param {number} control
 */
function reading(rig, control) {
  const [value, limited] = [rig.values[control], rig.limited[control]].map((own) => Number(own.toFixed(2)));
  return value === limited ? `${value}` : `${value} → ${limited}`;
}

/**
 * The pose as an entry of a rig's text, with one name for a group whose controls agree.
 * @param {Posable} rig
 * @param {string} name
 */
export function poseAsToml(rig, name) {
  const short = (/** @type {number} */ value) => Number(value.toFixed(3));
  const key = (/** @type {string} */ text) =>
    /^[\w-]+$/.test(text) ? text : JSON.stringify(text).replaceAll("\x7f", "\\u007f");
  const values = rig.values.map(short);
  const groups = Object.entries(rig.logic.groups).sort((a, b) => b[1].length - a[1].length);
  const entries = values.flatMap((_, control) => {
    const value = values[control];
    const [group, members] =
      groups.find(([, all]) => all[0] === control && all.every((own) => values[own] === value)) ?? [];
    members?.forEach((own) => (values[own] = 0));
    return value === 0 ? [] : [`${key(group ?? rig.controls[control].name)} = ${value}`];
  });
  if (rig.gaze && "at" in rig.gaze) {
    const [left, right] = rig.eyes.map((eye) => eye.centre);
    const spacing = Math.hypot(...left.map((own, axis) => own - right[axis]));
    entries.push(
      `look_at = [${rig.gaze.at.map((own, axis) => short((own - (left[axis] + right[axis]) / 2) / spacing)).join(", ")}]`,
    );
  } else if (rig.gaze) {
    entries.push(`look = [${short(rig.gaze.angles.yaw)}, ${short(rig.gaze.angles.pitch)}]`);
  }
  return `[poses.${key(name)}]\n${entries.map((entry) => `${entry}\n`).join("")}`;
}
