// Draws the posed mesh with WebGL 2.

import { unpacked } from "./data.js";
import { FRAGMENT_SHADER, VERTEX_SHADER } from "./shaders.js";

const SHADOW_PIXELS = 1536;

export class Stage {
  /** @type {(WebGLTexture | undefined)[]} */
  #images = [];

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {import("./data.js").Scene} scene
   * @param {() => void} loaded Called as each image comes in.
   */
  constructor(gl, scene, loaded) {
    this.gl = gl;
    this.scene = scene;
    this.program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) {
        throw new Error(`a shader does not compile: ${gl.getShaderInfoLog(shader)}`);
      }
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);

    const attributes = /** @type {const} */ ([
      ["positions", 3],
      ["normals", 3],
      ["uvs", 2],
      ["colors", 4],
      ["eyeballs", 4],
    ]);
    this.buffers = attributes.map(([name, width], place) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, unpacked(scene[name]), gl.DYNAMIC_DRAW);
      gl.enableVertexAttribArray(place);
      gl.vertexAttribPointer(place, width, name === "colors" ? gl.UNSIGNED_SHORT : gl.FLOAT, name === "colors", 0, 0);
      return buffer;
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, unpacked(scene.triangles), gl.STATIC_DRAW);

    // A texture cannot be read while it is drawn to, so a blank one stands in for it then.
    this.shadows = this.#depths(SHADOW_PIXELS);
    this.blank = this.#depths(1);
    this.shadowFrame = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowFrame);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadows, 0);
    gl.drawBuffers([gl.NONE]);
    gl.bindTexture(gl.TEXTURE_2D, null);
    gl.uniform1i(this.#uniform("shadows"), 1);
    gl.uniform1i(this.#uniform("isTinted"), Number(scene.isTinted));
    gl.uniform3fv(this.#uniform("iris"), scene.iris);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    scene.images.forEach((uri, index) => uri && this.#load(uri, index, loaded));
  }

  /** @param {Float32Array[]} posed The positions and the normals. */
  upload(posed) {
    const { gl } = this;
    posed.forEach((numbers, place) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[place]);
      gl.bufferSubData(gl.ARRAY_BUFFER, 0, numbers);
    });
  }

  /** @param {import("./orbit.js").Orbit} orbit */
  draw(orbit) {
    const { gl } = this;
    const { width, height } = gl.canvas;
    gl.uniformMatrix3fv(this.#uniform("axes"), false, orbit.axes().flat());
    gl.uniform3fv(this.#uniform("target"), orbit.target);
    gl.uniform1f(this.#uniform("width"), orbit.width);
    gl.uniform1f(this.#uniform("shadowed"), Math.max(orbit.width, 0.7 * (this.scene.views[0]?.width ?? 0)));
    gl.uniform2f(this.#uniform("shape"), Math.min(1, height / width), Math.min(1, width / height));
    gl.clearColor(0.13, 0.14, 0.16, 1);
    for (const forShadow of [true, false]) {
      gl.activeTexture(gl.TEXTURE1);
      gl.bindTexture(gl.TEXTURE_2D, forShadow ? this.blank : this.shadows);
      gl.activeTexture(gl.TEXTURE0);
      gl.bindFramebuffer(gl.FRAMEBUFFER, forShadow ? this.shadowFrame : null);
      gl.viewport(0, 0, forShadow ? SHADOW_PIXELS : width, forShadow ? SHADOW_PIXELS : height);
      gl.uniform1i(this.#uniform("forShadow"), Number(forShadow));
      gl.depthMask(true);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      for (const isBlended of [false, true]) {
        gl[isBlended ? "enable" : "disable"](gl.BLEND);
        gl.depthMask(forShadow || !isBlended);
        this.scene.pieces.filter((piece) => piece.isBlended === isBlended).forEach((piece) => this.#drawPiece(piece));
      }
    }
  }

  /** @param {import("./data.js").Piece} piece */
  #drawPiece({ first, count, image, wrap, cutoff, isBlended }) {
    const { gl } = this;
    const texture = this.#images[image ?? -1];
    gl.bindTexture(gl.TEXTURE_2D, texture ?? null);
    if (texture) {
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrap[0]);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrap[1]);
    }
    gl.uniform1i(this.#uniform("hasImage"), Number(Boolean(texture)));
    gl.uniform1i(this.#uniform("isBlended"), Number(isBlended));
    gl.uniform1f(this.#uniform("cutoff"), cutoff);
    gl.drawElements(gl.TRIANGLES, 3 * count, gl.UNSIGNED_INT, 12 * first);
  }

  /** @param {number} pixels */
  #depths(pixels) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, pixels, pixels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    return texture;
  }

  /**
   * One that cannot be decoded leaves its pieces in their flat colours.
   * @param {string} uri
   * @param {number} index
   * @param {() => void} loaded
   */
  #load(uri, index, loaded) {
    const { gl } = this;
    const image = new Image();
    image.onload = () => {
      gl.bindTexture(gl.TEXTURE_2D, (this.#images[index] = gl.createTexture()));
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
      loaded();
    };
    image.src = uri;
  }

  /** @param {string} name */
  #uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }
}
