"""The peers' side of a call. Each is run as `python PEER.py JOB.json ANSWER.json`."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Job = dict[str, Any]


def serve(work: Callable[[Job], Job]) -> None:
    """Answers the job. An answer has the peer's `version`, and `seconds` unless the whole process is what is timed."""
    answer = work(json.loads(Path(sys.argv[1]).read_text()))
    Path(sys.argv[2]).write_text(json.dumps(answer))


def least_seconds(passes: int, work: Callable[[], object]) -> float:
    """The least CPU time, of all threads, that `work` takes."""
    times = []
    for _ in range(passes):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
