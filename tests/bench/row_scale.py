"""How time and memory grow with the vertices of a head, and with the number of characters."""

import shutil
from functools import partial
from pathlib import Path

from bench import Bench
from measure import Cost, least
from subdivide import subdivide

# For ten times the vertices, in time and in memory.
MOST_GROWTH = {"sheet": 12, "pose": 12, "check": 12, "build": 25}


def source(bench: Bench, command: str) -> Path:
    return bench.neutral if command == "build" else bench.scanned


def cost(bench: Bench, command: str, heads: list[Path], *, one_thread: bool = False) -> Cost:
    out = bench.folder("scale")
    flags: dict[str, list[str | Path]] = {
        "sheet": ["-o", out / "sheet.png"],
        "pose": ["--set=jawOpen=1", "-o", out / "pose.png"],
        "check": [],
        "build": ["--preset", "arkit", "-o", out],
    }
    return bench.rigsmith(command, *heads, *flags[command], one_thread=one_thread)


def vertices(bench: Bench) -> None:
    for command in ["pose"] if bench.quick else MOST_GROWTH:
        head = source(bench, command)
        dense = bench.folder("dense") / head.name
        before, after = subdivide(head, dense)
        small, large = least(bench.runs, *(partial(cost, bench, command, [each]) for each in (head, dense)))
        most = MOST_GROWTH[command] * after / before / 10
        by = f"{after / before:.2f}x the vertices, {before:,} to {after:,}"
        bench.report.growth(f"`{command}`", by, small, large, most_time=most, most_memory=most)


def characters(bench: Bench) -> None:
    # One character cannot fill the threads as ten do, so like is compared with like on one thread, or from two up.
    cases = [("build", 1, True), ("sheet", 1, True), ("check", 1, True), ("build", 2, False)]
    factor = 2 if bench.quick else 10
    for command, few, one_thread in cases[:1] if bench.quick else cases:
        cast = [bench.folder("cast") / f"head-{index:02}.glb" for index in range(few * factor)]
        for copy in cast:
            shutil.copyfile(source(bench, command), copy)
        sides = (partial(cost, bench, command, heads, one_thread=one_thread) for heads in (cast[:few], cast))
        small, large = least(bench.runs, *sides)
        work = f"`{command}`, {'one thread' if one_thread else 'all threads'}"
        bench.report.growth(work, f"{few} to {len(cast)} characters", small, large, 1.1 * factor, most_memory=2)


def scale(bench: Bench) -> None:
    vertices(bench)
    characters(bench)
