"""Peer: poses a rig in Blender, and reads the positions back."""

import os

import numpy as np
from job import Job, least_seconds, serve


def main(job: Job) -> Job:
    # As a module, Blender takes no --threads. It sizes its pool by the cores that it may use when it is loaded.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    import bpy
    from blender_head import VERSION, Z_UP, Head

    head = Head(job)
    graph = bpy.context.evaluated_depsgraph_get()
    positions = np.empty(3 * len(head.face.data.vertices), np.float32)

    def pose(index: int) -> None:
        head.pose(index)
        graph.update()
        # The attribute is one copy, and `vertices` goes through them one by one.
        head.face.evaluated_get(graph).data.attributes["position"].data.foreach_get("vector", positions)

    def pose_all() -> None:
        for index in range(len(head.weights)):
            pose(index)

    seconds = least_seconds(job["passes"], pose_all) / len(head.weights)
    pose(0)
    np.save(job["first"], positions.reshape(-1, 3) @ np.array(Z_UP)[:3, :3])
    return {"seconds": seconds, "version": VERSION}


if __name__ == "__main__":
    serve(main)
