"""What the rows share: the programs, the heads, the rigs built from them, and the poses."""

import json
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from glb import Json
from measure import HERE, Cost, require, run
from model import Model
from tables import Report

SEED = 7
SHAPES_A_POSE = 8
Pose = dict[str, float]


@dataclass
class Bench:
    program: str
    poses_program: str
    blender_python: str
    data: Path
    scratch: Path
    quick: bool
    runs: int
    report: Report = field(default_factory=Report)

    @property
    def neutral(self) -> Path:
        return self.data / "heads/ict/neutral.glb"

    @property
    def scanned(self) -> Path:
        return self.data / "heads/ict/scanned-shapes.glb"

    @cached_property
    def arkit(self) -> Path:
        self.rigsmith("build", self.neutral, "--preset", "arkit", "-o", self.scratch / "arkit.glb")
        return self.scratch / "arkit.glb"

    def folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(exist_ok=True)
        return self.scratch / name

    def rigsmith(self, *words: str | Path, one_thread: bool = False) -> Cost:
        # These two exit with 1 for what they find.
        codes = (0, 1) if words[0] in ("check", "diff") else (0,)
        return run([self.program, *words], codes=codes, one_thread=one_thread)[0]

    def inspect(self, *words: str | Path) -> Json:
        return dict(json.loads(run([self.program, "inspect", *words, "--format=json"])[1]))

    def evaluate(self, model: Path, poses: Sequence[Pose]) -> tuple[Cost, Json]:
        """The cost of one pose's positions, and all that the `poses` program wrote."""
        given, out = self.scratch / "poses.json", self.scratch / "posed.json"
        given.write_text(json.dumps(poses))
        out.unlink(missing_ok=True)
        cost, _ = run([self.poses_program, model, given, out], one_thread=True)
        posed = json.loads(out.read_text())
        require(len(posed["poses"]) == len(poses), "the `poses` program left out some poses")
        return Cost(posed["seconds_per_pose"], cost.peak), posed

    def peer(self, script: str, job: Json, *, one_thread: bool = False) -> tuple[Cost, Json]:
        """A peer's cost and answer. The time is that of the whole process, unless the peer times its own work."""
        given, out = self.scratch / "job.json", self.scratch / "answer.json"
        given.write_text(json.dumps(job, default=str))
        out.unlink(missing_ok=True)
        python = self.blender_python if script.startswith("blender_") else sys.executable
        cost, _ = run([python, "-B", HERE / script, given, out], one_thread=one_thread)
        answer = json.loads(out.read_text())
        self.report.versions.add(answer["version"])
        return Cost(answer.get("seconds", cost.seconds), cost.peak), answer


def seeded_poses(described: Json, count: int) -> list[Pose]:
    """Poses of the jaw and eight shapes, for a rig as `inspect` describes it."""
    # The controls left out turn bones, so they are not shapes alone.
    shapes = [each["name"] for each in described["controls"] if not each["name"].startswith(("jaw", "eyeLook"))]
    chance = random.Random(SEED)
    return [
        {name: round(chance.uniform(0.2, 1), 3) for name in ["jawOpen", *chance.sample(shapes, SHAPES_A_POSE)]}
        for _ in range(count)
    ]


def posing_job(path: Path, posed: Json) -> Json:
    """What a peer needs to take the poses that the `poses` program wrote. It has no rig logic to run."""
    model = Model(path)
    return {
        "model": path,
        "targets": model.targets,
        "bones": model.bones(),
        "weights": model.weights(posed).tolist(),
        "skinning": model.skinning(posed).tolist(),
    }
