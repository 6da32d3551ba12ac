"""The peak memory of each command."""

from pathlib import Path

from bench import Bench

MOST_BYTES = 300e6


def memory(bench: Bench) -> None:
    out, rig, scanned = bench.folder("memory"), bench.arkit, bench.scanned
    bare: list[str | Path] = [bench.neutral, "--preset", "arkit"]
    target, other = out / "target.obj", out / "other.glb"
    bench.rigsmith("pose", rig, "--set=jawOpen=0.6", "--set=mouthSmileLeft=0.8", "-o", target)
    bench.rigsmith("build", bench.data / "heads/ict/cast/identity-1.glb", "--preset", "arkit", "-o", other)
    commands: dict[str, list[str | Path]] = {
        "init": ["init", *bare, "--force", "-o", out / "init.toml"],
        "build": ["build", *bare, "-o", out / "build.glb"],
        "sheet": ["sheet", rig, "--sheet=shapes", "-o", out / "sheet.png"],
        "pose": ["pose", rig, "--set=jawOpen=1", "-o", out / "pose.png"],
        "check": ["check", scanned],
        "inspect": ["inspect", rig],
        "decompose": ["decompose", scanned, "-o", out / "hybrid.glb"],
        "decompose --bones 40": ["decompose", scanned, "--profile=bones", "--bones=40", "-o", out / "bones.glb"],
        "solve": ["solve", rig, "--target", target],
        "bake": ["bake", rig, bench.data / "takes/live-link-face.csv", "-o", out / "bake.glb"],
        "view": ["view", rig, "-o", out / "view.html"],
        "diff": ["diff", rig, other, "-o", out / "diff.png"],
        "blender": ["blender", rig, "-o", out / "rig.py"],
    }
    if not bench.quick:
        commands["fix"] = ["fix", scanned, "-o", out / "fixed.glb"]
    # A peak hardly varies, so one run does.
    for name, words in commands.items():
        bench.report.memory(name, bench.rigsmith(*words), MOST_BYTES)
