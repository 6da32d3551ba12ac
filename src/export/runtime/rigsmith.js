// Runs the logic in a GLB that rigsmith built, so that its limits and correctives work in three.js.
// Written by `rigsmith runtime`. It imports nothing. MIT or Apache-2.0, at your option.
//
//   const gltf = await new GLTFLoader().loadAsync("face.glb");
//   const face = await Face.attach(gltf);
//   face.set("jawOpen", 0.6);
//   face.update(); // each frame, after any AnimationMixer

/**
 * @typedef {{ translation: number[], rotation: number[], scale: number[] }} Transform Relative to the parent.
 * @typedef {{ angles: { yaw: number, pitch: number } } | { at: number[] }} Gaze
 * @typedef {{ name: string, min: number, max: number }} Control
 * @typedef {{ signal: number, curve?: number[][] }} Term
 * @typedef {{ bone: number, axis: number[] }} Sensor
 * @typedef {{ control?: number, sum?: Term[], product?: Term[], min?: Term[], twist?: Sensor, yaw?: Sensor, pitch?: Sensor }} Signal
 * @typedef {{ control: number, by: number, amount: number }} Limit
 * @typedef {{ bone: number, signal: number, turn: number[], shift: number[] }} Motion
 * @typedef {{ bone: number, centre: number[], range: { up: number, down: number, left: number, right: number } }} Eye
 * @typedef {{ weights: number[], bones: Transform[] }} Pose
 */

/**
 * @typedef {object} Logic
 * @property {Control[]} controls
 * @property {Record<string, number[]>} groups
 * @property {{ name: string, x: number, y: number }[]} boxes
 * @property {{ at_most?: Limit, fade?: Limit }[]} limits
 * @property {Signal[]} signals
 * @property {number[]} weights
 * @property {Motion[]} motions
 * @property {Record<string, { controls: Record<string, number>, gaze?: Gaze }>} poses
 * @property {{ gaze: { control: number, value: number, turn: number[] }[][] }} [flat]
 * @property {number[]} [space]
 * @property {{ bone: number, axes: number[], pivot: number[] }[]} [joints]
 * @property {number} [inherited]
 */

/**
 * What a GLB has as `extras.rigsmith`.
 * @typedef {object} RigData
 * @property {number} version
 * @property {Logic} logic
 * @property {{ eyes: Eye[] } | null} face
 * @property {{ bones: number[], targets: string[] }} [graft]
 */

const NEWEST_VERSION = 2;
const RADIANS = Math.PI / 180;

/** Control values to bone transforms and target weights, for any renderer. */
export class Rig {
  /**
   * @param {RigData} data
   * @param {Transform[]} rests Each bone at rest.
   */
  constructor(data, rests) {
    if (!(data.version <= NEWEST_VERSION)) {
      throw new Error(`the rig's logic is version ${data.version}: write a newer runtime with \`rigsmith runtime\``);
    }
    this.logic = data.logic;
    this.eyes = data.face?.eyes ?? [];
    this.rests = rests;
    /** One for each of `logic.controls`, as they were set. */
    this.values = this.logic.controls.map(() => 0);
    /** The same after the limits, as of the last pose. */
    this.limited = [...this.values];
    /** @type {Gaze | null} */
    this.gaze = null;
    this.motions = rests.map((_, bone) => this.logic.motions.filter((motion) => motion.bone === bone));
    this.joints = rests.map((_, bone) => this.logic.joints?.find((joint) => joint.bone === bone));
  }

  /** Each control's name and travel. */
  get controls() {
    return this.logic.controls;
  }

  /** The names of the poses. */
  get poses() {
    return Object.keys(this.logic.poses);
  }

  /**
   * Whether a control or a group has this name.
   * @param {string} name
   */
  has(name) {
    return this.#named(name).length > 0;
  }

  /**
   * Sets a control, or each of a group, within its travel.
   * @param {string} name
   * @param {number} value
   */
  set(name, value) {
    if (!Number.isFinite(value)) {
      throw new Error(`"${name}" cannot be ${value}`);
    }
    for (const control of this.#known(name)) {
      this.values[control] = clamp(value, this.controls[control].min, this.controls[control].max);
    }
    return this;
  }

  /**
   * What a control was set to, or the first of a group.
   * @param {string} name
   */
  get(name) {
    return this.values[this.#known(name)[0]];
  }

  /**
   * Goes to a named pose. All that it leaves out goes to rest.
   * @param {string} name
   */
  setPose(name) {
    const pose = Object.hasOwn(this.logic.poses, name) ? this.logic.poses[name] : undefined;
    if (!pose && name !== "rest") {
      throw new Error(`no pose is named "${name}": choose from ${["rest", ...this.poses].join(", ")}`);
    }
    this.reset();
    Object.entries(pose?.controls ?? {}).forEach(([control, value]) => this.set(control, value));
    this.gaze = pose?.gaze ?? null;
    return this;
  }

  /**
   * Turns the eyes, in place of what the controls do to them, until `gaze` is set to null.
   * @param {number} yaw Degrees to the character's left.
   * @param {number} pitch Degrees up.
   */
  look(yaw, pitch) {
    this.gaze = { angles: { yaw, pitch } };
    return this;
  }

  /**
   * As `look`, at a point in the file's scene at rest.
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  lookAt(x, y, z) {
    const m = this.logic.space ?? [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];
    this.gaze = { at: [0, 1, 2].map((row) => m[row] * x + m[3 + row] * y + m[6 + row] * z + m[9 + row]) };
    return this;
  }

  /** Puts every control at rest, and gives the eyes back to them. */
  reset() {
    this.values.fill(0);
    this.gaze = null;
    return this;
  }

  /**
   * @param {Map<number, Transform>} [held] Bones that something else poses. Correctives that read them still fire.
   * @returns {Pose}
   */
  evaluate(held) {
    const values = (this.limited = [...this.values]);
    this.#aimControls(values);
    for (const { at_most, fade } of this.logic.limits) {
      const { control, by, amount } = /** @type {Limit} */ (at_most ?? fade);
      const reach = Math.max(values[by], 0);
      values[control] = at_most ? clamp(values[control], -reach, reach) : values[control] * (1 - amount * reach);
    }
    /** @type {number[]} */
    const signals = [];
    const bone = (/** @type {number} */ index) => held?.get(index) ?? this.#bone(index, signals);
    const read = (/** @type {Term} */ { signal, curve }) => along(curve, signals[signal]);
    for (const { control, sum, product, min, twist, yaw, pitch } of this.logic.signals) {
      const sensor = twist ?? yaw ?? pitch;
      if (sensor) {
        const turn = times(inverse(this.rests[sensor.bone].rotation), bone(sensor.bone).rotation);
        const axes = this.joints[sensor.bone]?.axes;
        const gaze = () => heading(rotated(axes ? about(inverse(axes), turn) : turn, [0, 0, 1]));
        signals.push(twist ? twistOf(turn, twist.axis) : gaze()[yaw ? 0 : 1]);
      } else if (control !== undefined) {
        signals.push(values[control]);
      } else if (min) {
        signals.push(min.length > 0 ? Math.min(...min.map(read)) : 0);
      } else if (product) {
        signals.push(product.reduce((all, term) => all * read(term), 1));
      } else {
        signals.push((sum ?? []).reduce((all, term) => all + read(term), 0));
      }
    }
    return { weights: this.logic.weights.map((signal) => signals[signal]), bones: this.rests.map((_, at) => bone(at)) };
  }

  /**
   * A bone, by those of its motions whose signals are known so far.
   * @param {number} index
   * @param {number[]} signals
   * @returns {Transform}
   */
  #bone(index, signals) {
    const [rest, joint] = [this.rests[index], this.joints[index]];
    let { translation, rotation } = rest;
    for (const { signal, turn, shift } of this.motions[index]) {
      const amount = signals[signal];
      if (amount) {
        translation = translation.map((own, axis) => own + shift[axis] * amount);
        rotation = times(rotation, turning(turn.map((degrees) => degrees * amount)));
      }
    }
    const eye = this.gaze && !this.logic.flat && this.eyes.find((own) => own.bone === index);
    if (eye) {
      const [yaw, pitch] = this.#angles(eye);
      const aim = times(turning([0, yaw, 0]), turning([-pitch, 0, 0]));
      rotation = times(rest.rotation, joint ? about(joint.axes, aim) : aim);
    }
    if (joint) {
      const [from, to] = [rotated(rest.rotation, joint.pivot), rotated(rotation, joint.pivot)];
      translation = translation.map((own, axis) => own + (from[axis] - to[axis]));
    }
    return { translation, rotation, scale: rest.scale };
  }

  /**
   * With no eye bones, a gaze sets the controls that turn the eyes. One that turns both takes the mean.
   * @param {number[]} values
   */
  #aimControls(values) {
    const sides = (this.gaze && this.logic.flat?.gaze) || [];
    const all = sides.flat();
    all.forEach(({ control }) => (values[control] = 0));
    sides.slice(0, this.eyes.length).forEach((glances, side) => {
      for (const { control, value, turn } of glances) {
        const full = Math.hypot(...turn);
        const wanted = clamp(dot(this.#angles(this.eyes[side]), turn) / full, 0, full);
        // A target takes the pupil along a chord, so its weight is not in proportion to the angle.
        const [behind, ahead] = [wanted, full - wanted].map((degrees) => Math.sin(degrees * RADIANS));
        const eyes = all.filter((other) => other.control === control && other.value === value).length;
        values[control] += (value * behind) / (behind + ahead) / eyes;
      }
    });
  }

  /** @param {Eye} eye */
  #angles({ centre, range }) {
    const gaze = /** @type {Gaze} */ (this.gaze);
    const [yaw, pitch] =
      "at" in gaze ? heading(gaze.at.map((own, axis) => own - centre[axis])) : [gaze.angles.yaw, gaze.angles.pitch];
    return [clamp(yaw, -range.right, range.left), clamp(pitch, -range.down, range.up)];
  }

  /** @param {string} name */
  #named(name) {
    const control = this.controls.findIndex((own) => own.name === name);
    return control >= 0 ? [control] : Object.hasOwn(this.logic.groups, name) ? this.logic.groups[name] : [];
  }

  /** @param {string} name */
  #known(name) {
    if (!this.has(name)) {
      throw new Error(`no control is named "${name}": choose from ${this.controls.map((own) => own.name).join(", ")}`);
    }
    return this.#named(name);
  }
}

/**
 * Some numbers of a three.js object that the rig writes, and that something else may write too.
 * @typedef {object} Shared
 * @property {() => number[]} read
 * @property {(numbers: number[]) => void} write
 * @property {(pose: Pose) => number[]} of What a pose has for them.
 * @property {number[]} rest
 * @property {number[]} seen As the last update left them.
 * @property {number[]} wanted What the controls asked for then.
 * @property {boolean} isHeld Whether something else has them.
 */

/**
 * A rig on a model in three.js.
 *
 * A bone or a target that something else moves off its rest is left there, until that puts it back or a control moves
 * it. So a clip or your own code may turn the jaw, and the correctives follow.
 */
export class Face extends Rig {
  /** @type {Shared[]} */
  #places = [];
  /** @type {(Shared & { bone: number })[]} */
  #turns = [];
  /** @type {(Shared & { readsBones: boolean })[]} */
  #weights = [];
  /** Whether what holds the bones sets their correctives too, as a baked take does. */
  #isBaked = false;

  /**
   * @param {import("three/addons/loaders/GLTFLoader.js").GLTF} gltf As `GLTFLoader` gives it.
   * @param {import("three").Object3D} [scene] A copy of its scene by `SkeletonUtils.clone`, to drive that one.
   */
  static async attach(gltf, scene = gltf.scene) {
    const { json } = gltf.parser;
    /** @type {RigData | undefined} */
    const data = json.extras?.rigsmith;
    if (!data) {
      throw new Error("the file has no rig logic: write it with `rigsmith build`, and keep its `extras`");
    }
    /** @type {number[]} */
    const nodes = data.graft?.bones ?? json.skins?.[0]?.joints ?? [];
    /** @type {string[]} */
    const names = data.graft?.targets ?? json.meshes?.[0]?.extras?.targetNames ?? [];
    const unmoved = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
    const face = new Face(
      data,
      nodes.map((node) => ({ ...unmoved, ...json.nodes[node] })),
    );
    if (names.length !== data.logic.weights.length || data.logic.motions.some(({ bone }) => bone >= nodes.length)) {
      throw new Error("the rig logic does not fit the file, whose bones or targets another program has changed");
    }
    const rest = face.evaluate();
    /** @type {(read: Shared["read"], write: Shared["write"], of: Shared["of"]) => Shared} */
    const shared = (read, write, of) => ({
      read,
      write,
      of,
      rest: of(rest),
      seen: read(),
      wanted: of(rest),
      isHeld: false,
    });

    for (const [bone, node] of nodes.entries()) {
      if (face.motions[bone].length > 0 || (!data.logic.flat && face.eyes.some((eye) => eye.bone === bone))) {
        /** @type {import("three").Object3D} */
        const original = await gltf.parser.getDependency("node", node);
        const object = scene === gltf.scene ? original : original.name && scene.getObjectByName(original.name);
        if (!object) {
          throw new Error(`the scene lacks the joint "${original.name}"`);
        }
        const { position, quaternion } = object;
        const place = shared(
          () => position.toArray(),
          (numbers) => position.fromArray(numbers),
          (pose) => pose.bones[bone].translation,
        );
        const turn = shared(
          () => quaternion.toArray(),
          (numbers) => quaternion.fromArray(numbers),
          (pose) => pose.bones[bone].rotation,
        );
        face.#places.push(place);
        face.#turns.push({ ...turn, bone });
      }
    }
    /** @type {boolean[]} */
    const readsBones = [];
    for (const { sum, product, min, twist, yaw, pitch } of data.logic.signals) {
      readsBones.push(
        Boolean(twist ?? yaw ?? pitch) || (sum ?? product ?? min ?? []).some((term) => readsBones[term.signal]),
      );
    }
    // Each material of a mesh is an object of its own, with all the targets.
    scene.traverse((object) => {
      const { morphTargetDictionary: slots, morphTargetInfluences: weights } = /** @type {import("three").Mesh} */ (
        object
      );
      names.forEach((name, target) => {
        if (slots && weights && Object.hasOwn(slots, name)) {
          const own = shared(
            () => [weights[slots[name]]],
            ([weight]) => (weights[slots[name]] = weight),
            (pose) => [pose.weights[target]],
          );
          face.#weights.push({ ...own, readsBones: readsBones[data.logic.weights[target]] });
        }
      });
    });
    return face;
  }

  /** Poses the model. Call it once a frame, after anything else that animates it. */
  update() {
    const [all, byControls] = [[...this.#places, ...this.#turns, ...this.#weights], this.evaluate()];
    for (const own of all) {
      const [now, wanted] = [own.read(), own.of(byControls)];
      own.isHeld = differ(now, own.seen) ? differ(now, own.rest) : own.isHeld && !differ(wanted, own.wanted);
      Object.assign(own, { seen: now, wanted });
    }
    const held = this.#turns.filter((own) => own.isHeld);
    this.#isBaked = held.length > 0 && (this.#isBaked || this.#weights.some((own) => own.isHeld && own.readsBones));
    const transforms = held.map(
      ({ bone, seen }) => /** @type {const} */ ([bone, { ...byControls.bones[bone], rotation: seen }]),
    );
    const pose = held.length > 0 && !this.#isBaked ? this.evaluate(new Map(transforms)) : byControls;
    all.filter((own) => !own.isHeld).forEach((own) => own.write((own.seen = own.of(pose))));
    return this;
  }

  /** As a `Rig`'s, and takes back all that something else has moved. `setPose` does so too. */
  reset() {
    [...this.#places, ...this.#turns, ...this.#weights].forEach((own) =>
      Object.assign(own, { isHeld: false, seen: own.read() }),
    );
    return super.reset();
  }
}

/** @type {(a: number[], b: number[]) => boolean} By more than a clip's 32-bit numbers are rounded. */
const differ = (a, b) => a.some((own, index) => Math.abs(own - b[index]) > 2e-7 * Math.max(1, Math.abs(own)));

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a.reduce((sum, own, index) => sum + own * b[index], 0);

/** @type {(keys: number[][] | undefined, x: number) => number} Straight lines, level beyond the ends. */
const along = (keys, x) => {
  const next = keys?.findIndex((key) => key[0] > x);
  if (!keys?.length || next === undefined || next <= 0) {
    return keys?.at(next ?? 0)?.[1] ?? x;
  }
  const [[x0, y0], [x1, y1]] = [keys[next - 1], keys[next]];
  return y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
};

// Quaternions are [x, y, z, w].

/** @type {(a: number[], b: number[]) => number[]} */
const times = ([ax, ay, az, aw], [bx, by, bz, bw]) => [
  aw * bx + ax * bw + ay * bz - az * by,
  aw * by - ax * bz + ay * bw + az * bx,
  aw * bz + ax * by - ay * bx + az * bw,
  aw * bw - ax * bx - ay * by - az * bz,
];

/** @type {(turn: number[]) => number[]} */
const inverse = ([x, y, z, w]) => [-x, -y, -z, w];

/** @type {(axes: number[], turn: number[]) => number[]} The same turn, about other axes. */
const about = (axes, turn) => times(times(axes, turn), inverse(axes));

/** @type {(turn: number[], vector: number[]) => number[]} */
const rotated = (turn, vector) => about(turn, [...vector, 0]).slice(0, 3);

/** @type {(axisTimesDegrees: number[]) => number[]} */
const turning = (turn) => {
  const degrees = Math.hypot(...turn);
  const half = (degrees * RADIANS) / 2;
  return [...turn.map((own) => (degrees > 0 ? (own / degrees) * Math.sin(half) : 0)), Math.cos(half)];
};

/** @type {(turn: number[], axis: number[]) => number} In degrees. */
const twistOf = (turn, axis) => (2 * Math.atan2(dot(axis, turn) * (turn[3] < 0 ? -1 : 1), Math.abs(turn[3]))) / RADIANS;

/** @type {(direction: number[]) => number[]} Its yaw and pitch in degrees. */
const heading = ([x, y, z]) => [Math.atan2(x, z) / RADIANS, Math.atan2(y, Math.hypot(x, z)) / RADIANS];
