// A camera that goes round a point: drag to turn, wheel or pinch to zoom, and drag with Shift or another button to pan.

/** How far the camera stands, in widths of its frame: a long lens. */
export const DISTANCE = 4;

export class Orbit {
  target = [0, 0, 0];
  yaw = 0;
  pitch = 0;
  /** What the frame's shorter side spans at the target. */
  width = 1;

  /**
   * @param {HTMLElement} surface
   * @param {() => void} moved
   */
  constructor(surface, moved) {
    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    surface.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) {
        return;
      }
      const now = [event.clientX, event.clientY];
      const other = [...pointers.values()].find((own) => own !== last);
      const [dx, dy] = now.map((own, axis) => (own - last[axis]) / Math.min(surface.clientWidth, surface.clientHeight));
      if (other) {
        const apart = (/** @type {number[]} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
        this.width *= apart(last) / apart(now);
      }
      if (other || event.shiftKey || event.buttons > 1) {
        const [right, up] = this.axes();
        this.target = this.target.map(
          (own, axis) => own + ((up[axis] * dy - right[axis] * dx) * this.width) / pointers.size,
        );
      } else {
        this.yaw -= 3 * dx;
        this.pitch = Math.min(Math.max(this.pitch + 3 * dy, -1.5), 1.5);
      }
      pointers.set(event.pointerId, now);
      moved();
    });
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      this.width *= Math.exp(Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 100) * 0.002);
      moved();
    };
    surface.addEventListener("wheel", zoom, { passive: false });
  }

  /** To the right of the picture, up it, and towards the camera. */
  axes() {
    const [sy, cy, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    return [
      [cy, 0, -sy],
      [-sy * sp, cp, -cy * sp],
      [sy * cp, sp, cy * cp],
    ];
  }

  /**
   * A point in widths from the middle of the frame, and how large a width is there.
   * @param {number[]} point
   */
  project(point) {
    const [x, y, z] = this.axes().map(
      (own) => own.reduce((sum, part, axis) => sum + part * (point[axis] - this.target[axis]), 0) / this.width,
    );
    const scale = DISTANCE / (DISTANCE - z);
    return [x * scale, y * scale, scale];
  }
}
