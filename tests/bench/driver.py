"""Runs rigsmith and its peers on the ICT head, and prints Markdown tables of CPU time and peak memory.

It exits with 0 whatever the ratios are, and with 1 if a program fails or a peer does not do the work.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import Bench
from measure import Failure, run
from row_build import build
from row_check import check
from row_memory import memory
from row_pose import pose
from row_scale import scale
from row_sheet import sheet, tile

ROWS = {row.__name__: row for row in (pose, sheet, tile, check, build, memory, scale)}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bash tests/bench/run", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="small counts and one run, to see that the rows work")
    parser.add_argument("--runs", type=int, metavar="N", help="take the least of so many runs (default 3)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the rigs and pictures there, and leave them")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}: choose from {', '.join(ROWS)}")
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def setting(name: str) -> str:
    return os.environ.get(name) or sys.exit(f"error: {name} is not set: run this as `bash tests/bench/run`")


def main(options: argparse.Namespace, scratch: Path) -> int:
    scratch.mkdir(parents=True, exist_ok=True)
    bench = Bench(
        program=setting("RIGSMITH_BIN"),
        poses_program=setting("RIGSMITH_POSES_BIN"),
        blender_python=setting("RIGSMITH_BLENDER_PYTHON"),
        data=Path(setting("RIGSMITH_TEST_DATA")).resolve(),
        scratch=scratch.resolve(),
        quick=options.quick,
        runs=options.runs or (1 if options.quick else 3),
    )
    bench.report.versions.add(run([bench.program, "--version"])[1].strip())
    bench.report.notes.append(f"CPU time is user and system time of all threads. Runs: {bench.runs}, least taken.")
    if bench.quick:
        bench.report.notes.append("This was a `--quick` run, whose figures are not those of the real work.")
    # A row that fails does not cost the figures of the others.
    failed = []
    for name in dict.fromkeys(options.rows or ROWS):
        print(f"== {name}", file=sys.stderr)
        try:
            ROWS[name](bench)
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            failed.append(name)
    print(bench.report.markdown(), flush=True)
    if failed:
        print(f"error: these rows failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    chosen = arguments()
    with tempfile.TemporaryDirectory() as folder:
        try:
            sys.exit(main(chosen, chosen.keep or Path(folder)))
        except Failure as failure:
            sys.exit(f"error: {failure}")
