"""Opens a .blend with Python turned off, poses its board, and writes where the vertices go.

Usage: python drive.py FILE.blend POSES.json OUT.bin

A pose has each handle's location by name under `handles`, and may have a `frame` and a `jaw` turned by hand, in
radians. OUT has, for each pose, each vertex's number in the rig and its x, y and z in glTF's axes, as 32-bit floats.
What the file holds is printed last, as JSON.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion
from numpy.typing import NDArray


def posed(shown: bpy.types.Object) -> NDArray[np.float32]:
    mesh = shown.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    numbers, points = np.empty(len(mesh.vertices), np.float32), np.empty(3 * len(mesh.vertices), np.float32)
    mesh.attributes["_RIGSMITH_VERTEX"].data.foreach_get("value", numbers)
    mesh.vertices.foreach_get("co", points)
    matrix = np.array(shown.matrix_world)
    x, y, z = (points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).T
    return np.column_stack([numbers, x, z, -y]).astype(np.float32)


def main(blend: str, poses: str, out: str) -> None:
    bpy.ops.wm.open_mainfile(filepath=blend, use_scripts=False)
    board = bpy.context.active_object
    meshes = [own for own in bpy.context.scene.objects if own.type == "MESH"]
    take = board.animation_data.action
    with open(out, "wb") as file:
        for pose in json.loads(Path(poses).read_text()):
            board.animation_data.action = take if "frame" in pose else None
            bpy.context.scene.frame_set(pose.get("frame", 1))
            for name, location in pose.get("handles", {}).items():
                board.pose.bones[name].location = (*location, 0)
            if "jaw" in pose:
                jaw = meshes[0].find_armature().pose.bones["jaw"]
                jaw.rotation_quaternion = Quaternion(jaw.bone.matrix_local.to_3x3()[0], pose["jaw"])
            for shown in meshes:
                file.write(posed(shown).tobytes())
    holders = [own.animation_data for own in [*bpy.data.objects, *bpy.data.shape_keys] if own.animation_data]
    drivers = [curve.driver for holder in holders for curve in holder.drivers]
    facts = {
        "drivers": len(drivers),
        "unsound": [own.expression for own in drivers if not (own.is_valid and own.is_simple_expression)],
        "texts": len(bpy.data.texts),
        "vertices": sum(len(own.data.vertices) for own in meshes),
        "polygons": Counter(polygon.loop_total for own in meshes for polygon in own.data.polygons),
        "poses": [own.name for own in bpy.data.actions if own.asset_data],
    }
    print(json.dumps(facts))


if __name__ == "__main__":
    main(*sys.argv[1:])
