"""The positions of one pose, on one thread."""

import numpy as np
from bench import Bench, posing_job, seeded_poses
from measure import Cost, least, require

MOST_ERROR_MM = 0.01


def pose(bench: Bench) -> None:
    model = bench.scratch / "hybrid.glb"
    bench.rigsmith("decompose", bench.scanned, "-o", model)
    poses = seeded_poses(bench.inspect(model), 64 if bench.quick else 256)
    _, posed = bench.evaluate(model, poses)
    expected, first = np.array(posed["first_positions"]), bench.scratch / "first.npy"
    job = {**posing_job(model, posed), "first": first}

    def peer(script: str, passes: int) -> Cost:
        first.unlink(missing_ok=True)
        cost, _ = bench.peer(script, {**job, "passes": 1 if bench.quick else passes}, one_thread=True)
        found = np.load(first)
        require(found.shape == expected.shape, f"{script} posed {len(found)} vertices of {len(expected)}")
        error = np.linalg.norm(found - expected, axis=1).max() * 1000
        require(error <= MOST_ERROR_MM, f"{script} is {error:.4f} mm from our pose")
        return cost

    ours, numpy, blender = least(
        bench.runs,
        lambda: bench.evaluate(model, poses)[0],
        lambda: peer("numpy_pose.py", passes=20),
        lambda: peer("blender_pose.py", passes=3),
    )
    work = "Positions of one pose, one thread"
    bench.report.ratio(work, "numpy, batched", ours, numpy, goal=5)
    bench.report.ratio(work, "Blender", ours, blender, goal=60)
