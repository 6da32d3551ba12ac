"""Takes an OBJ through Blender as a sculptor would: imports it, lifts a lump, and exports it, all with the defaults.

Usage: python reexport.py IN.obj OUT.obj X Y Z REACH HEIGHT

The lump is along the file's Z, and is centred on X, Y, Z in the file's axes.
"""

import math
import sys

import bpy


def main(source: str, out: str, numbers: list[float]) -> None:
    *centre, reach, height = numbers
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.obj_import(filepath=source)
    # The importer turns the object to Blender's axes, and leaves its vertices in the file's.
    for mesh in bpy.data.meshes:
        for vertex in mesh.vertices:
            vertex.co.z += height * max(0.0, 1 - (math.dist(vertex.co, centre) / reach) ** 2) ** 2
    bpy.ops.wm.obj_export(filepath=out)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], [float(word) for word in sys.argv[3:]])
