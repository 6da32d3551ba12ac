"""Peer: draws a mesh that is already posed with OpenGL on llvmpipe, with 4x MSAA, and reads the picture back."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from glb import Array
from job import Job, least_seconds, serve
from model import Model
from numpy_pose import Poser
from PIL import Image

SAMPLES = 4
VERTEX = """#version 330
uniform vec2 centre, half_size;
in vec3 position, normal, colour;
out vec3 facing, base;
void main() {
    gl_Position = vec4((position.xy - centre) / half_size, -position.z, 1);
    facing = normal;
    base = colour;
}"""
FRAGMENT = """#version 330
in vec3 facing, base;
out vec4 pixel;
void main() {
    pixel = vec4(sqrt(base * (0.2 + 0.8 * max(dot(normalize(facing), vec3(0.36, 0.48, 0.8)), 0))), 1);
}"""


def with_normals(positions: Array, triangles: Array) -> bytes:
    a, b, c = positions[triangles.T]
    normals = np.zeros(positions.shape, np.float32)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    return np.hstack([positions, normals]).tobytes()


def main(job: Job) -> Job:
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    settings: dict[str, Any] = {"standalone": True, "backend": "egl"}
    context = moderngl.create_context(**settings)
    renderer = context.info["GL_RENDERER"]
    if "llvmpipe" not in renderer:
        raise SystemExit(f"the renderer is {renderer}, not llvmpipe")

    model = Model(Path(job["model"]))
    poser, colours = Poser(model), model.colours()
    poses = [
        with_normals(poser.pose(np.array([weights], np.float32), np.array([bones], np.float32))[0].T, model.triangles)
        for weights, bones in zip(job["weights"], job["skinning"], strict=True)
    ]
    # Clear pieces, such as corneas, would hide the eyes.
    triangles = model.triangles[colours[model.triangles[:, 0], 3] > 0]

    width, height = size = tuple(job["size"])
    program = context.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
    program["centre"] = tuple(job["frame"]["centre"])
    program["half_size"] = (job["frame"]["height"] / 2 * width / height, job["frame"]["height"] / 2)
    vertices = context.buffer(reserve=len(poses[0]), dynamic=True)
    mesh = context.vertex_array(
        program,
        [(vertices, "3f 3f", "position", "normal"), (context.buffer(colours[:, :3].tobytes()), "3f", "colour")],
        context.buffer(triangles.astype(np.uint32).tobytes()),
    )
    sampled = context.framebuffer(
        context.renderbuffer(size, samples=SAMPLES), context.depth_renderbuffer(size, samples=SAMPLES)
    )
    resolved = context.framebuffer(context.renderbuffer(size))
    context.enable(moderngl.DEPTH_TEST)
    pixels = bytearray(4 * width * height)

    def draw(pose: bytes) -> None:
        vertices.write(pose)
        sampled.use()
        sampled.clear()
        mesh.render()
        context.copy_framebuffer(resolved, sampled)
        resolved.read_into(pixels, components=4)

    def draw_all() -> None:
        for pose in poses:
            draw(pose)

    # This pass also compiles the shaders, which is not timed.
    for index, pose in enumerate(poses):
        draw(pose)
        picture = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[::-1, :, :3]
        Image.fromarray(picture).save(f"{job['folder']}/{index:04}.png", compress_level=1)
    return {
        "seconds": least_seconds(job["passes"], draw_all) / len(poses),
        "version": f"moderngl {version('moderngl')} on {renderer}, OpenGL {context.info['GL_VERSION']}",
    }


if __name__ == "__main__":
    serve(main)
