"""Runs code under a memory cap, to show that oversized input is refused before anything is allocated for it."""

import json
import subprocess
import sys

_TEMPLATE = """
import json, resource, sys, time
import psutil
from mammoview.core.errors import InputError
{setup}
cap = psutil.Process().memory_info().vms + {megabytes} * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
refusals = []
for call in {calls!r}:
    start = time.process_time()
    try:
        exec(call)
    except InputError as error:
        refusals.append([str(error), time.process_time() - start])
    else:
        sys.exit(f"not refused: {{call}}")
print(json.dumps(refusals))
"""


def refusals_under_cap(setup, *calls, megabytes=300):
    """The InputError message of each call. `setup` does the imports; each call must fail in 2 s of processor time."""
    code = _TEMPLATE.format(setup=setup, calls=calls, megabytes=megabytes)
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    refusals = json.loads(result.stdout)
    assert all(seconds < 2 for _, seconds in refusals), refusals
    return [message for message, _ in refusals]
