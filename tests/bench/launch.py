"""Runs a program, and writes its exit code, CPU time and peak memory to a file.

Usage: python -I -S launch.py OUT PROGRAM [ARGUMENT...]

A child's peak memory starts at that of the process that made it, so programs are started from this small one.
"""

import os
import sys

if __name__ == "__main__":
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
    with open(sys.argv[1], "w") as out:
        print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=out)
