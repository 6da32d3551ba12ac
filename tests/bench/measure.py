"""The CPU time and peak memory of whole processes."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class Failure(Exception):
    """A program failed, or did not do the work that it is timed on."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Failure(fault)


@dataclass(frozen=True)
class Cost:
    seconds: float
    """User and system time, of all threads."""
    peak: int
    """The most bytes that the whole process had resident."""


def run(command: Sequence[str | Path], *, codes: Sequence[int] = (0,), one_thread: bool = False) -> tuple[Cost, str]:
    """What a command costs, and what it prints. It must exit with one of `codes`."""
    words = [str(word) for word in command]
    require(shutil.which(words[0]), f"there is no program {words[0]}")
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "launch.py", figures.name, *words],
            env={**os.environ, **(ONE_THREAD if one_thread else {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        require(done.returncode == 0, f"{words[0]} could not be started:\n{done.stderr}")
        code, seconds, peak = figures.read().split()
    require(int(code) in codes, f"`{' '.join(words)}` exited with {code}:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return Cost(float(seconds), int(peak)), done.stdout


def least(runs: int, *sides: Callable[[], Cost]) -> list[Cost]:
    """Each side's least time and greatest peak. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [[side() for side in sides] for _ in range(runs)]
    return [
        Cost(min(cost.seconds for cost in costs), max(cost.peak for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]
