"""From a bare head to a rigged GLB, and the size of that file."""

from pathlib import Path

import numpy as np
from bench import Bench
from glb import Json
from measure import Cost, least, require
from model import Model


def armature(described: Json) -> dict[str, list[list[float]]]:
    """The two ends of each bone, where a rigger would put them, for a rig as `inspect` describes it."""
    marks = described["landmarks"]
    hinge, chin = [marks["chin"][0], *marks["jaw_hinge"][1:]], marks["chin"]
    bones = {"head": [hinge, [hinge[0], described["mesh"]["max"][1], hinge[2]]], "jaw": [hinge, chin]}
    for side in ("left", "right"):
        bones[f"eye_{side}"] = [marks[f"eye_centre_{side}"], marks[f"lid_upper_{side}"]]
    return bones


def require_rigged(path: Path, source: Path, bones: list[str]) -> None:
    model = Model(path)
    require(model.targets == Model(source).targets, "Blender's GLB lacks some shapes")
    # Where automatic weights fail, Blender only warns.
    require("skins" in model.glb.document, "Blender's automatic weights failed: its GLB has no skin")
    held = dict(zip(model.bones(), np.count_nonzero(model.bone_weights() > 0.5, axis=1), strict=True))
    require(all(held.get(name) for name in bones), f"Blender's automatic weights failed: its bones hold {held}")


def build(bench: Bench) -> None:
    ours, theirs = bench.scratch / "built.glb", bench.scratch / "blender-built.glb"
    command: list[str | Path] = ["build", bench.neutral, "--preset", "arkit", "-o", ours]
    bones = armature(bench.inspect(bench.arkit))

    def peer() -> Cost:
        theirs.unlink(missing_ok=True)
        cost, _ = bench.peer("blender_build.py", {"model": bench.scanned, "bones": bones, "out": theirs})
        require_rigged(theirs, bench.scanned, list(bones))
        return cost

    built, blender = least(bench.runs, lambda: bench.rigsmith(*command), peer)
    bench.report.ratio("`build --preset arkit`, whole process", "Blender, ready-made shapes", built, blender, goal=3)
    bench.report.limit("The GLB of that build", ours.stat().st_size / 1e6, "MB", most=9.5)
    for flag, most in (("--no-morph-normals", 6), ("--meshopt", None)):
        bench.rigsmith(*command, flag)
        bench.report.limit(f"The same with `{flag}`", ours.stat().st_size / 1e6, "MB", most)
    bench.report.limit("Blender's GLB", theirs.stat().st_size / 1e6, "MB")
