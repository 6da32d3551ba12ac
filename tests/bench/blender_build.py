"""Peer: imports a head that has its shapes, binds it to an armature with automatic weights, and exports it."""

import bpy
from blender_head import VERSION, load, point
from job import Job, serve


def main(job: Job) -> Job:
    # Weights are found by diffusion over the surface, which must not be split at its seams.
    face = load(job["model"], merge_vertices=True)
    armature = bpy.data.objects.new("armature", bpy.data.armatures.new("armature"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, (head, tail) in job["bones"].items():
        bone = bones.new(name)
        bone.head, bone.tail = point(head), point(tail)
        if name != "head":
            bone.parent = bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")

    face.select_set(True)
    armature.select_set(True)
    # The solver fails on triangles as small as a head's in metres. Scaling up for it is the usual cure.
    face.scale = armature.scale = (100, 100, 100)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    face.scale = armature.scale = (1, 1, 1)
    face.matrix_parent_inverse.identity()
    bpy.ops.export_scene.gltf(filepath=job["out"])
    return {"version": VERSION}


if __name__ == "__main__":
    serve(main)
