// Wires the board, the poses, the clips and the findings to one rig, and redraws when any of them changes it.

import { Rig } from "../../export/runtime/rigsmith.js";
import { byId, data, element } from "./data.js";
import { Deformer } from "./deform.js";
import { handles, poseAsToml } from "./handles.js";
import { Orbit } from "./orbit.js";
import { Player } from "./player.js";
import { Stage } from "./stage.js";

const canvas = /** @type {HTMLCanvasElement} */ (byId("face"));
const [clipList, timeline, poseName, link] = /** @type {HTMLInputElement[]} */ (
  ["clip", "time", "pose-name", "link"].map(byId)
);
const toml = /** @type {HTMLTextAreaElement} */ (byId("toml"));
const rig = new Rig(
  data.rig,
  data.scene.bones.map((bone) => bone.rest),
);
const deformer = new Deformer(data.scene, rig.logic.space);
const orbit = new Orbit(canvas, redraw);
const context = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
const stage = context && new Stage(context, data.scene, redraw);
const board = handles(rig, setControls, () => link.checked);
const players = data.clips.map((clip) => new Player(clip));

const shown = {
  /** @type {import("./data.js").Pose | null} A pose that is more than the controls say. */
  held: null,
  /** @type {import("./data.js").Mark | null} */
  mark: null,
  /** @type {number | null} While a clip plays, the clock's time at its start. */
  playingSince: null,
  isStale: true,
  isDue: false,
};

function redraw() {
  if (!shown.isDue) {
    shown.isDue = true;
    requestAnimationFrame(drawFrame);
  }
}

/** @param {number} clock */
function drawFrame(clock) {
  shown.isDue = false;
  if (shown.playingSince !== null) {
    seek((Math.max(clock - shown.playingSince, 0) / 1000) % (player().duration || 1));
  }
  if (shown.isStale) {
    const pose = rig.evaluate();
    deformer.apply(shown.held ?? pose);
    stage?.upload(deformer.posed);
    Object.values(board)
      .flat()
      .forEach((handle) => handle.show());
    // One of the model's own clips poses bones and targets, and says nothing of controls.
    const isClip = shown.held !== null && !document.querySelector("[aria-current]");
    toml.value = isClip
      ? "# This clip has no controls. Give its take with --take."
      : poseAsToml(rig, poseName.value || "my_pose");
    byId("copy").toggleAttribute("disabled", isClip);
    shown.isStale = false;
  }
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = [width, height].map((own) => Math.max(Math.round(own * devicePixelRatio), 1));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
    [canvas.width, canvas.height] = pixels;
  }
  stage?.draw(orbit);
  byId("ring").hidden = !shown.mark;
  if (shown.mark) {
    const [[x, y, scale], side] = [orbit.project(shown.mark.at), Math.min(width, height)];
    const across = `${Math.max((2.4 * shown.mark.radius * scale * side) / orbit.width, 24)}px`;
    Object.assign(byId("ring").style, {
      left: `${width / 2 + x * side}px`,
      top: `${height / 2 - y * side}px`,
      width: across,
      height: across,
    });
  }
}

/**
 * Shows what the rig's controls now say, and stops any clip.
 * @param {HTMLElement} [cause] The button to mark as the current one.
 */
function changed(cause) {
  Object.assign(shown, { held: null, mark: null, isStale: true });
  setPlaying(false);
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  cause?.setAttribute("aria-current", "true");
  redraw();
}

/** @type {import("./handles.js").Setter} */
function setControls(controls, values) {
  // A pose's gaze overrides the controls that turn the eyes, and must give way when one of those is moved.
  const [gaze, eyes] = [rig.gaze, () => JSON.stringify(rig.eyes.map(({ bone }) => rig.evaluate().bones[bone]))];
  rig.gaze = null;
  const before = gaze && eyes();
  controls.forEach((control, index) => rig.set(rig.controls[control].name, values[index]));
  const isForGaze = rig.logic.flat?.gaze.flat().some(({ control }) => controls.includes(control));
  rig.gaze = gaze && !isForGaze && before === eyes() ? gaze : null;
  // The ring stays, so that a fault can be watched as it comes and goes.
  const { mark } = shown;
  changed();
  shown.mark = mark;
}

function player() {
  return players[Number(clipList.value)];
}

/** @param {number} time */
function seek(time) {
  Object.assign(shown, { held: player().pose(rig, time), isStale: true });
  timeline.max = `${player().duration}`;
  timeline.valueAsNumber = time;
  const frame = "controls" in player().clip ? ` · frame ${player().keyAt(time)}` : "";
  byId("clock").textContent = `${time.toFixed(2)} of ${player().duration.toFixed(2)} s${frame}`;
  redraw();
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  shown.playingSince = isPlaying ? performance.now() - 1000 * timeline.valueAsNumber : null;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

/**
 * @param {(Node | string)[]} content
 * @param {(self: HTMLElement) => void} act
 */
function button(content, act) {
  const made = element("button", { type: "button" }, ...content);
  made.addEventListener("click", () => act(made));
  return made;
}

/** @param {import("./data.js").View} view */
function goTo({ name, target, yaw, width }) {
  // A whole head is taller than it is wide.
  Object.assign(orbit, { target, yaw, pitch: 0, width: width * (["eyes", "mouth"].includes(name) ? 1 : 1.25) });
  redraw();
}

/** @param {import("./data.js").Finding} finding */
function findingItem({ rule, isError, fault, details, controls, gaze, held, mark }) {
  const lines = details.map(([label, text]) => element("small", {}, `${label}: ${text}`));
  const badge = element("b", { class: isError ? "error" : "warning" }, `${isError ? "error" : "warning"} · ${rule}`);
  const show = (/** @type {HTMLElement} */ self) => {
    Object.assign(rig, { values: [...controls], gaze });
    changed(self);
    Object.assign(shown, { held, mark });
    if (mark) {
      const [x, y, z] = mark.view;
      const width = Math.max(8 * mark.radius, 0.45 * (data.scene.views[0]?.width ?? 0));
      Object.assign(orbit, { target: mark.at, yaw: Math.atan2(x, z), pitch: Math.atan2(y, Math.hypot(x, z)), width });
    }
  };
  return element("li", {}, button([badge, element("span", {}, fault), ...lines], show));
}

function fillFindings() {
  const { findings, posesChecked } = data;
  byId("findings").append(...(findings ?? []).map(findingItem));
  const errors = findings?.filter((finding) => finding.isError).length ?? 0;
  const count = (/** @type {number} */ number, /** @type {string} */ noun) =>
    `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  const found = findings?.length
    ? `${count(errors, "error")} and ${count(findings.length - errors, "warning")}`
    : "None";
  byId("verdict").textContent =
    findings && posesChecked ? `${found} in ${count(posesChecked, "pose")}.` : "Not checked.";
}

function fillClips() {
  byId("clips").hidden = players.length === 0;
  clipList.append(...players.map(({ clip }, index) => element("option", { value: `${index}` }, clip.name)));
  timeline.max = `${players[0]?.duration ?? 0}`;
  const stopAt = (/** @type {number} */ time) => {
    changed();
    seek(time);
  };
  clipList.addEventListener("change", () => stopAt(0));
  timeline.addEventListener("input", () => stopAt(timeline.valueAsNumber));
  byId("play").addEventListener("click", () => {
    const isPlaying = shown.playingSince !== null;
    stopAt(timeline.valueAsNumber);
    setPlaying(!isPlaying);
  });
}

async function copyPose() {
  toml.value = poseAsToml(rig, poseName.value || "my_pose");
  toml.select();
  const told = await (navigator.clipboard?.writeText(toml.value) ?? Promise.reject()).then(
    () => "Copied",
    () => "Press Ctrl-C to copy",
  );
  byId("copied").textContent = told;
  setTimeout(() => (byId("copied").textContent = ""), 3000);
}

byId("title").textContent = document.title.replace(/ · rigsmith$/, "");
byId("no-webgl").hidden = Boolean(stage);
byId("views").append(...data.scene.views.map((view) => button([view.name], () => goTo(view))));
byId("poses").append(
  ...[...new Set(["rest", ...rig.poses])].map((name) =>
    button([name], (self) => {
      rig.setPose(name);
      changed(self);
    }),
  ),
);
Object.entries(board).forEach(([id, all]) => byId(id).append(...all.map((handle) => handle.node)));
byId("own-shapes").hidden = board.own.length === 0;
fillClips();
fillFindings();
byId("copy").addEventListener("click", copyPose);
poseName.addEventListener("input", () => (toml.value = poseAsToml(rig, poseName.value || "my_pose")));
new ResizeObserver(redraw).observe(canvas);
data.scene.views.slice(0, 1).forEach(goTo);
