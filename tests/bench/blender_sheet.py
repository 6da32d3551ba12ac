"""Peer: renders each pose of a rig to a PNG with Blender's Workbench."""

import math

import bpy
from blender_head import VERSION, Head, point
from job import Job, serve


def main(job: Job) -> Job:
    head = Head(job)
    scene = bpy.context.scene
    camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", job["frame"]["height"]
    camera.location = point([*job["frame"]["centre"], 1])
    camera.rotation_euler = (math.pi / 2, 0, 0)
    scene.collection.objects.link(camera)
    scene.camera = camera

    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y = job["size"]
    # The default is a film look, which costs time and which a sheet does not need.
    scene.view_settings.view_transform = "Standard"
    for index in range(len(head.weights)):
        head.pose(index)
        scene.render.filepath = f"{job['folder']}/{index:04}.png"
        bpy.ops.render.render(write_still=True)
    return {"version": VERSION}


if __name__ == "__main__":
    serve(main)
