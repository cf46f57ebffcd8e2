"""Weft's AVX2 code on a processor that has AVX-512, beside peers that keep using all of it."""

import contextlib
import io
import pathlib

import harness


class Report:
    """Keeps build/bench/SUITE_avx2.json, and prints only summaries. It does nothing on other processors."""

    def __init__(self, suite):
        self.applies = "avx512vl" in pathlib.Path("/proc/cpuinfo").read_text()
        with contextlib.redirect_stdout(io.StringIO()):
            self.report = harness.Report(f"{suite}_avx2")

    def run_weft(self, suite, case):
        return harness.run_weft(suite, case, WEFT_ISA="avx2") if self.applies else None

    def add(self, case, narrow, prefix, wide, peer, peer_seconds):
        """`narrow` and `wide` are Weft's results, whose keys start with `prefix`."""
        if not self.applies:
            return
        harness.check_agreement(f"{case} with AVX2", narrow[f"{prefix}value"], wide[f"{prefix}value"], 1e-9)
        with contextlib.redirect_stdout(io.StringIO()):
            self.report.add(case, narrow[f"{prefix}seconds"], peer, peer_seconds)

    def summarise(self, title, pattern):
        self.report.summarise(f"{title} with AVX2", pattern)
