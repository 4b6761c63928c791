"""Kills a process in the middle of a write."""

import subprocess
import sys

_DIE_IN_WRITE = """
import os, signal
import mammoview.core.files

def die_in_write(after=0):
    "The process is killed during its next write of a file but `after`, with only half of it on disk."
    real_fsync, writes = os.fsync, iter(range(after, -1, -1))

    def fsync(descriptor):
        if next(writes) == 0:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        real_fsync(descriptor)

    os.fsync = fsync
"""


def run_until_killed(code, *arguments):
    """Runs `code`, which calls `die_in_write(after=N)` and then writes. It finds `arguments` in sys.argv[1:]."""
    command = [sys.executable, "-c", _DIE_IN_WRITE + code, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert result.returncode == -9, f"the process was not killed while writing:\n{result.stderr}"
