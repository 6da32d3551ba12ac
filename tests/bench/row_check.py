"""The search for clashes, against a self-intersection test of each pose."""

import json

from bench import Bench, seeded_poses
from measure import Cost, least, require


def check(bench: Bench) -> None:
    out = bench.scratch / "check.json"
    poses = seeded_poses(bench.inspect(bench.scanned), 2 if bench.quick else 16)

    def peer() -> Cost:
        cost, answer = bench.peer("igl_check.py", {"model": bench.scanned, "poses": poses, "passes": 1})
        # The teeth are in the gums in any pose.
        require(min(answer["pairs"]) > 0, "libigl found no intersections")
        require(len(set(answer["pairs"])) > 1, "libigl found the same in every pose")
        return cost

    whole, libigl = least(bench.runs, lambda: bench.rigsmith("check", bench.scanned, "--format=json", "-o", out), peer)
    checked = json.loads(out.read_text())["poses_checked"]
    require(checked > 0, "`check` measured no poses")
    work = f"`check`, whole process, for each of its {checked:,} poses"
    bench.report.ratio(work, "libigl", Cost(whole.seconds / checked, whole.peak), libigl, goal=100)
    bench.report.limit("The whole `check`", whole.seconds, "s")
    bench.report.limit("The same, in libigl's time for a pose", whole.seconds / libigl.seconds, "poses", most=150)
