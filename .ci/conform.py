#!/usr/bin/env python3
"""Runs the conformance suites, and fails on any difference from LLVM but the deliberate ones.

usage: conform.py SUITES_SCRIPT GFXMC
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

SUITES = ["asm", "compiled", "gate", "dis", "listing", "roundtrip", "link", "programs", "lower"]

# Where LLVM is wrong (docs/llvm-differences.md): how a report begins, and how many of those the suites have.
DELIBERATE = {
    r"gfx[67]\d\d: v_div_scale_f(32|64) .* clamp": 8,
    r"gfx[67]\d\d: [0-9a-f]{4}d[ac]d2[0-9a-f]{8}$": 8,  # the same instructions, as bytes
    r"gfx12\S*: buffer_atomic_add .*scc": 7,
    r"gfx9\w+: v_pk_fmac_f16_sdwa .*(-v|sext)": 8,
    r"gfx1250\S*: v_\w+_f64\w* .*lit\(\d+\.\d+\)": 2,
}


def run_suite(script: str, gfxmc: str, suite: str) -> tuple[int, list[str]]:
    """The number of cases that passed, and a report on each of the others."""
    command = [sys.executable, "-B", script, gfxmc, suite, "--show", "1000000"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    summary = re.search(rf"^{suite}: (\d+) of [1-9]\d*$", output, re.MULTILINE)
    if not summary:
        return 0, [f"{suite} did not run to its end"]
    print(summary[0], flush=True)
    return int(summary[1]), re.findall(r"^\S.*(?:\n .*)*", output[: summary.start()], re.MULTILINE)


def main(script: str, gfxmc: str) -> int:
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda suite: run_suite(script, gfxmc, suite), SUITES))
    failures = [report for _, reports in results for report in reports]
    deliberate = 0
    for pattern, most in DELIBERATE.items():
        for report in [report for report in failures if re.match(pattern, report, re.MULTILINE)][:most]:
            failures.remove(report)
            deliberate += 1
    for report in failures[:50]:
        print(report)
    passed = sum(count for count, _ in results)
    print(f"conformance: {passed} passed, {len(failures)} failed, {deliberate} differ on purpose")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
