"""Run a command and print its wall time, peak memory and outcome as JSON: `TIMEOUT LOG COMMAND...`.

A process of its own, because Linux starts a child's peak memory at that of its parent.
"""

import json
import resource
import subprocess
import sys
import threading
import time

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def main(timeout: float, log: str, command: list[str]) -> None:
    """Run `command` with its output in `log`, and print the measurement."""
    with open(log, "w") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        # A timer, because wait(timeout) polls and would round the time up.
        timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), process.kill)
        timer.daemon = True
        timer.start()
        status = process.wait()
        seconds = time.perf_counter() - start
    outcome = "finished" if status == 0 else "unfinished" if seconds >= timeout else "failed"
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * RSS_UNIT
    print(json.dumps({"seconds": seconds, "gigabytes": peak / 1e9, "outcome": outcome}))


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2], sys.argv[3:])
