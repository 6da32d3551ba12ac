"""The results, as Markdown tables."""

import os
import platform
from dataclasses import dataclass, field
from pathlib import Path

from measure import Cost

RATIOS = ("Work", "Peer", "Our CPU time", "Peer's", "Ratio", "Goal", "Reached", "Our peak", "Peer's peak")
LIMITS = ("Figure", "Measured", "Goal", "Reached")
MEMORY = ("Command", "CPU time", "Peak memory", "Goal", "Reached")
GROWTH = ("Work", "Grown by", "Figure", "From", "To", "Growth", "Goal", "Reached")


def figure(value: float) -> str:
    """Three digits, or all the whole ones."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1e3)} ms"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def verdict(reached: bool) -> str:
    return "yes" if reached else "**no**"


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    name = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{name}, {len(os.sched_getaffinity(0))} cores"


@dataclass
class Report:
    tables: dict[tuple[str, ...], list[list[str]]] = field(
        default_factory=lambda: {heading: [] for heading in (RATIOS, LIMITS, MEMORY, GROWTH)}
    )
    versions: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def ratio(self, work: str, peer: str, ours: Cost, theirs: Cost, goal: float) -> None:
        ratio = theirs.seconds / ours.seconds
        times = [duration(ours.seconds), duration(theirs.seconds), f"{figure(ratio)}x"]
        peaks = [megabytes(ours.peak), megabytes(theirs.peak)]
        self.tables[RATIOS].append([work, peer, *times, f"{goal:g}x", verdict(ratio >= goal), *peaks])

    def limit(self, name: str, value: float, unit: str, most: float | None = None) -> None:
        goal = ["", ""] if most is None else [f"at most {most:g}", verdict(value <= most)]
        self.tables[LIMITS].append([name, f"{figure(value)} {unit}", *goal])

    def memory(self, command: str, cost: Cost, goal: float) -> None:
        figures = [duration(cost.seconds), megabytes(cost.peak), f"under {megabytes(goal)}"]
        self.tables[MEMORY].append([f"`{command}`", *figures, verdict(cost.peak < goal)])

    def growth(self, work: str, by: str, small: Cost, large: Cost, most_time: float, most_memory: float) -> None:
        for name, show, before, after, most in (
            ("CPU time", duration, small.seconds, large.seconds, most_time),
            ("Peak memory", megabytes, small.peak, large.peak, most_memory),
        ):
            figures = [show(before), show(after), f"{figure(after / before)}x", f"at most {figure(most)}x"]
            self.tables[GROWTH].append([work, by, name, *figures, verdict(after / before <= most)])

    def markdown(self) -> str:
        blocks = []
        for heading, rows in self.tables.items():
            if rows:
                lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
                blocks.append("\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]]))
        facts = [f"Processor: {processor()}", f"Versions: {'; '.join(sorted(self.versions, key=str.lower))}"]
        blocks.append("\n".join(f"- {line}" for line in facts + self.notes))
        return "\n\n".join(blocks)
