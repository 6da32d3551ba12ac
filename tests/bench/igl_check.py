"""Peer: finds the triangles that intersect in each pose, with libigl and CGAL."""

from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from glb import Array
from igl.copyleft.cgal import remesh_self_intersections
from job import Job, least_seconds, serve
from model import Model


def welded(positions: Array, triangles: Array) -> tuple[Array, Array]:
    """Left split, every two triangles that meet at a seam would be tested exactly, and reported."""
    points, numbers = np.unique(positions, axis=0, return_inverse=True)
    corners = numbers.reshape(-1)[triangles]
    return points.astype(np.float64), corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]


def main(job: Job) -> Job:
    model = Model(Path(job["model"]))
    deltas = model.deltas()
    pairs: list[int] = []

    def detect(points: Array, triangles: Array) -> None:
        pairs.append(len(remesh_self_intersections(points, triangles, detect_only=True)[2]))

    times = []
    for pose in job["poses"]:
        positions = model.positions + sum(value * deltas[model.targets.index(name)] for name, value in pose.items())
        times.append(least_seconds(job["passes"], partial(detect, *welded(positions, model.triangles))))
    return {"seconds": sum(times) / len(times), "pairs": pairs, "version": f"libigl {version('libigl')}"}


if __name__ == "__main__":
    serve(main)
