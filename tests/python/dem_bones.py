"""A benchmark: the `bones` profile beside Dem Bones with its defaults, on one model in one run.

Usage: python dem_bones.py RIGSMITH MODEL [BONES]

Both are judged here, from vertex positions. The mean is over each shape's vertices that move more than 0.1 mm. The
worst is over all the vertices that any shape moves, which leaves out eyeballs that only rigsmith turns.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import py_dem_bones
from numpy.typing import NDArray

Points = NDArray[np.float64]
Result = TypeVar("Result")

MOVING_MM = 0.1


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def timed(work: Callable[[], Result]) -> tuple[Result, float, float]:
    """The result, the seconds on the clock, and the seconds of CPU, with those of child processes."""
    clock, cpu = time.perf_counter(), sum(os.times()[:4])
    result = work()
    return result, time.perf_counter() - clock, sum(os.times()[:4]) - cpu


def pose(rigsmith: str, model: Path, obj: Path, control: str | None) -> tuple[Points, list[list[int]]]:
    """Vertices in metres, and faces."""
    run(rigsmith, "pose", model, "-o", obj, *(["--set", f"{control}=1"] if control else []))
    lines = [line.split() for line in obj.read_text().splitlines() if line.startswith(("v ", "f "))]
    faces = [[int(corner.split("/")[0]) - 1 for corner in line[1:]] for line in lines if line[0] == "f"]
    return np.array([line[1:4] for line in lines if line[0] == "v"], dtype=np.float64), faces


def main(rigsmith: str, model: Path, bones: int, folder: Path) -> None:
    obj, built = folder / "pose.obj", folder / "bones.glb"
    controls = [control["name"] for control in json.loads(run(rigsmith, "inspect", model, "--format=json"))["controls"]]
    rest, faces = pose(rigsmith, model, obj, None)
    wanted = np.array([pose(rigsmith, model, obj, control)[0] for control in controls])
    moves = 1000 * np.linalg.norm(wanted - rest, axis=2) > MOVING_MM

    def tell(name: str, made: Points, clock: float, cpu: float) -> None:
        errors = 1000 * np.linalg.norm(made - wanted, axis=2)
        mean, worst = errors[moves].mean(), errors[:, moves.any(axis=0)].max()
        print(f"| {name} | {mean:.2f} | {worst:.1f} | {clock:.1f} | {cpu:.1f} |")

    print("| Tool | Mean error, mm | Worst, mm | Clock, s | CPU, s |\n|---|---|---|---|---|")
    _, clock, cpu = timed(lambda: run(rigsmith, "decompose", model, "--profile=bones", f"--bones={bones}", "-o", built))
    tell("rigsmith, whole process", np.array([pose(rigsmith, built, obj, name)[0] for name in controls]), clock, cpu)
    # Dem Bones grows its bones along faces, so it is given the mesh with its seams welded.
    _, firsts, point_of = np.unique(np.hstack([rest, *wanted]), axis=0, return_index=True, return_inverse=True)
    welded = [face for face in point_of[faces].tolist() if len(set(face)) == len(face)]
    peer, peer_clock, peer_cpu = timed(
        lambda: py_dem_bones.solve_skinning(rest[firsts], wanted[:, firsts], bones, faces=welded)
    )
    weights = peer.weights[:, point_of]
    places = np.column_stack([rest, np.ones(len(rest))])
    made = np.array([np.einsum("bv,bij,vj->vi", weights, frame[:, :3], places) for frame in peer.transforms])
    tell("Dem Bones, the solve alone", made, peer_clock, peer_cpu)
    print(f"\nThe ratio of their times: {clock / peer_clock:.3f} on the clock, {cpu / peer_cpu:.3f} in CPU time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 40, Path(scratch))
