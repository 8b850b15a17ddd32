#!/usr/bin/env python3
"""Time gfxmc beside LLVM 22, and print a Markdown table. The two take turns on one core, and their outputs must agree.

It needs clang-22, lld-22, llvm-22 and GNU time. The inputs are generated once, into BUILD/bench.
The exit status is 1 if a row fails or, with --check, misses a goal.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import report
from measure import Disagreement, Result, run_race
from races import Races


def absolute(path: str) -> Path:
    return Path(path).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", metavar="BUILD", type=absolute, nargs="?", default="build", help="the build folder")
    parser.add_argument("--only", metavar="REGEX", default="", help="only the rows whose names match")
    parser.add_argument("--seconds", type=float, default=2, help="how long each row takes turns (2)")
    parser.add_argument("--compiled", metavar="DIR", type=absolute, help="add the two largest .s files in this folder")
    parser.add_argument("--miopen", metavar="DIR", type=absolute, help="add kernels from this checkout of MIOpen")
    parser.add_argument("--hipblaslt", metavar="DIR", type=absolute, help="add kernels from this checkout of hipBLASLt")
    parser.add_argument("--chart", metavar="FILE", type=absolute, help="also draw the speed-ups as SVG")
    parser.add_argument("--check", action="store_true", help="fail if a goal is missed")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    subprocess.run(
        ["cmake", "--build", options.build, "--target", "gfxmc", "gfxmc-shared", "gfxmc-timer"],
        stdout=sys.stderr,
        check=True,
    )
    folder = options.build / "bench/inputs"
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    results: dict[str, Result] = {}
    has_failed = False
    print(report.HEADING)
    for name, make_race in Races(options.build).rows(options.compiled, options.miopen, options.hipblaslt):
        if not re.search(options.only, name):
            continue
        try:
            result = results[name] = run_race(make_race(), options.seconds)
            print(report.table_row(name, result), flush=True)
            has_failed |= options.check and not (report.meets_goal(result) and report.meets_memory_goal(result))
        except (Disagreement, subprocess.CalledProcessError) as error:
            print(f"| {name} | **failed**: {str(error)[:300]} | | | | |", flush=True)
            has_failed = True
    if options.chart:
        options.chart.write_text(report.chart(results))
    return int(has_failed or not results)


if __name__ == "__main__":
    sys.exit(main())
