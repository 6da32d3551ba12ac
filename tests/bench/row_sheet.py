"""A whole sheet, and one more tile on it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bench import Bench, Pose, posing_job, seeded_poses
from glb import Json
from measure import Cost, least, require
from PIL import Image

# The `front` view at the default size.
WIDTH, HEIGHT = 256, 320
# The room under the chin, as a share of the head's height, that a sheet leaves for an open jaw.
JAW_ROOM = 0.22
MARGIN = 0.055


@dataclass
class Sheets:
    """An ARKit rig with a sheet `small`, and a sheet `large` that has those poses and more."""

    bench: Bench
    model: Path
    poses: dict[str, list[Pose]]
    frame: Json

    @staticmethod
    def build(bench: Bench) -> "Sheets":
        described = bench.inspect(bench.arkit)
        tiles = 4 if bench.quick else 64
        poses = seeded_poses(described, tiles + (32 if bench.quick else 192))
        sheets = {"small": poses[:tiles], "large": poses}
        lines = ["format = 1", 'preset = "arkit"', "[poses]"]
        for index, pose in enumerate(poses):
            values = ", ".join(f"{json.dumps(name)} = {value}" for name, value in pose.items())
            lines.append(f"p{index} = {{ {values} }}")
        for name, shown in sheets.items():
            lines += [f"[sheets.{name}]", f"poses = {json.dumps([f'p{index}' for index in range(len(shown))])}"]
        rig, model = bench.scratch / "sheets.toml", bench.scratch / "sheets.glb"
        rig.write_text("\n".join(lines))
        bench.rigsmith("build", rig, "--mesh", bench.neutral, "-o", model)

        top, (middle, chin, _) = described["mesh"]["max"][1], described["landmarks"]["chin"]
        bottom = chin - JAW_ROOM * (top - chin)
        frame = {"centre": [middle, (top + bottom) / 2], "height": (top - bottom) / (1 - 2 * MARGIN)}
        return Sheets(bench, model, sheets, frame)

    def ours(self, name: str, *flags: str) -> Cost:
        out = self.bench.scratch / f"{name}{''.join(flags)}.png"
        cost = self.bench.rigsmith("sheet", self.model, "--sheet", name, *flags, "-o", out)
        with Image.open(out) as picture:
            room = (picture.width // WIDTH) * (picture.height // HEIGHT)
        require(room >= len(self.poses[name]), f"{out} is too small for its tiles")
        return cost

    def job(self, poses: list[Pose]) -> Json:
        _, posed = self.bench.evaluate(self.model, poses)
        return {**posing_job(self.model, posed), "size": [WIDTH, HEIGHT], "frame": self.frame}

    def peer(self, script: str, job: Json) -> Cost:
        name = Path(script).stem
        shutil.rmtree(self.bench.folder(name))
        cost, _ = self.bench.peer(script, {**job, "folder": self.bench.folder(name)})
        require_faces(self.bench.folder(name), len(job["weights"]))
        return cost


def require_faces(folder: Path, count: int) -> None:
    """Each picture must be of the tile's size, be mostly filled with skin, and show a pose of its own."""
    pictures = [np.asarray(Image.open(path).convert("RGB"), np.int16) for path in sorted(folder.glob("*.png"))]
    require(len(pictures) == count, f"{folder} has {len(pictures)} pictures of {count}")
    for index, picture in enumerate(pictures):
        require(picture.shape[:2] == (HEIGHT, WIDTH), f"picture {index} in {folder} is of the wrong size")
        skin = (picture[..., 0] > picture[..., 2] + 10).mean()
        require(0.4 < skin < 0.9, f"picture {index} in {folder} is {skin:.0%} skin")
        changed = (np.abs(picture - pictures[index - 1]).max(axis=2) > 8).mean()
        require(changed > 0.0005, f"picture {index} in {folder} is the same as the one before")


def sheet(bench: Bench) -> None:
    sheets = Sheets.build(bench)
    job = sheets.job(sheets.poses["small"])
    plain, marked, blender = least(
        bench.runs,
        lambda: sheets.ours("small", "--no-marks"),
        lambda: sheets.ours("small"),
        lambda: sheets.peer("blender_sheet.py", job),
    )
    work = f"A sheet of {len(sheets.poses['small'])} tiles, whole process"
    bench.report.ratio(f"{work}, `--no-marks`", "Blender Workbench", plain, blender, goal=25)
    bench.report.ratio(f"{work}, with marks", "Blender Workbench", marked, blender, goal=25)


def tile(bench: Bench) -> None:
    sheets = Sheets.build(bench)
    extra = sheets.poses["large"][len(sheets.poses["small"]) :]
    # Our figure is a mean over all the extra tiles in one run, so the peer's is too.
    job = {**sheets.job(extra), "passes": 1}
    small, large, llvmpipe = least(
        bench.runs,
        lambda: sheets.ours("small", "--no-marks"),
        lambda: sheets.ours("large", "--no-marks"),
        lambda: sheets.peer("gl_tile.py", job),
    )
    require(large.seconds > small.seconds, "the larger sheet took no longer: the machine is too noisy to time a tile")
    ours = Cost((large.seconds - small.seconds) / len(extra), large.peak)
    bench.report.ratio("One more tile, with posing, normals and PNG", "llvmpipe, 4x MSAA", ours, llvmpipe, goal=3)
