"""What the Python programs on the peers' side share."""

import gc
import json
import math
import os
import statistics
import sys
import time


def serve(measure):
    """Answers each case on the standard input with a line of JSON, so that one start and one mesh serve many cases."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # libraries chatter there
    print("ready", file=answers, flush=True)
    for line in sys.stdin:
        print(json.dumps(measure(json.loads(line))), file=answers, flush=True)
        gc.collect()


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Trials:
    """The times and values of the ways in which a peer can do one thing."""

    def __init__(self, case, kind):
        self.patience = case["patience"]
        self.best = case.get("to_beat", {}).get(kind, math.inf)
        self.results = []

    def add(self, name, work, value):
        """Takes a median after one untimed run. A way that takes twice the best time so far, of any peer, is timed once."""
        work()
        times = [seconds_of(work)]
        if times[0] < 2 * self.best:
            while len(times) < 3 or sum(times) < self.patience:
                times.append(seconds_of(work))
        self.results.append({"name": name, "seconds": statistics.median(times), "value": float(value())})
        self.best = min(self.best, self.results[-1]["seconds"])
