// Plays a take on the controls, or one of the model's own clips on its bones and targets.

import { unpacked } from "./data.js";

export class Player {
  /** @param {import("./data.js").Clip} clip */
  constructor(clip) {
    this.clip = clip;
    this.seconds = new Float32Array(unpacked(clip.seconds));
    this.numbers = new Float32Array(unpacked("controls" in clip ? clip.controls : clip.numbers));
    this.duration = this.seconds.at(-1) ?? 0;
  }

  /**
   * The key at or before a time, from 0.
   * @param {number} time
   */
  keyAt(time) {
    const next = this.seconds.findIndex((own) => own > time);
    return next < 0 ? this.seconds.length - 1 : Math.max(next - 1, 0);
  }

  /**
   * Sets the rig's controls. Gives the pose, if it is more than those say.
   * @param {import("../../export/runtime/rigsmith.js").Rig} rig
   * @param {number} time
   * @returns {import("./data.js").Pose | null}
   */
  pose(rig, time) {
    const { clip, seconds, numbers } = this;
    const last = this.keyAt(time);
    const next = Math.min(last + 1, seconds.length - 1);
    const share =
      seconds[next] > seconds[last] ? Math.max(time - seconds[last], 0) / (seconds[next] - seconds[last]) : 0;
    const width = numbers.length / seconds.length;
    const [from, to] = [last, next].map((key) => [...numbers.subarray(key * width, (key + 1) * width)]);
    for (let at = 3; "bones" in clip && at < 10 * clip.bones.length; at += 10) {
      // A quaternion and its negative are one turn, and the short way is to the nearer.
      const sign = Math.sign([0, 1, 2, 3].reduce((sum, part) => sum + from[at + part] * to[at + part], 0)) || 1;
      [0, 1, 2, 3].forEach((part) => (to[at + part] *= sign));
    }
    const row = from.map((own, index) => own + (to[index] - own) * share);
    if ("controls" in clip) {
      rig.values = row;
      rig.gaze = clip.gazes?.[last] ?? null;
      return null;
    }
    const pose = rig.reset().evaluate();
    clip.bones.forEach(
      (bone) =>
        (pose.bones[bone] = { translation: row.splice(0, 3), rotation: row.splice(0, 4), scale: row.splice(0, 3) }),
    );
    clip.targets.forEach((target, index) => (pose.weights[target] = row[index]));
    return pose;
  }
}
