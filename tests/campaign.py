#!/usr/bin/env python3
"""A differential campaign against llvm-mc-22: mutated instructions, as text and as bits, on every generation.

Each case agrees, or differs in a kind that docs/llvm-differences.md lists, or is unexplained, which fails the run.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import batch
from batch import CRASHED, REFUSED, Answer
from faults import CONTRADICTIONS, Evidence, kind_of_fault
from harness import GFXMC
from mutations import TextMutator, flip_bits

LLVM = ["llvm-mc-22"]
OURS = [str(GFXMC), "mc"]
CONFIGS = ["gfx600", "gfx700", "gfx803", "gfx810", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1013,+wavefrontsize64", "gfx1030", "gfx1100", "gfx1100,-real-true16,+wavefrontsize64", "gfx1151,+wavefrontsize64", "gfx1200", "gfx1201,+real-true16,+wavefrontsize64", "gfx1250", "gfx1251,+real-true16"]

AGREES, UNEXPLAINED = "agrees", "unexplained"
LEAST_AGREEMENT = 0.999


class Case(NamedTuple):
    config: str
    given: str | bytes
    ours: Answer
    theirs: Answer

    def __str__(self) -> str:
        def show(answer: Answer) -> str:
            return answer.text + (f" [{answer.code.hex()}]" if answer.code else "")

        given = self.given if isinstance(self.given, str) else self.given.hex()
        return f"{self.config}: {given}\n    LLVM:  {show(self.theirs)}\n    gfxmc: {show(self.ours)}"


def samples(config: str, seed: int, per_form: int) -> list[Answer]:
    listing = subprocess.check_output([GFXMC.with_name("walk"), config, str(seed), str(per_form)], text=True)
    return [Answer(text, bytes.fromhex(code)) for text, code in (line.split("\t") for line in listing.splitlines())]


def has_disassembler(config: str) -> bool:
    return not config.startswith(("gfx6", "gfx7"))


def compare_text(config: str, lines: list[str]) -> list[Case]:
    return [Case(config, *case) for case in zip(lines, batch.assemble(OURS, config, lines), batch.assemble(LLVM, config, lines), strict=True)]


def compare_bits(config: str, codes: list[bytes]) -> list[Case]:
    return [Case(config, *case) for case in zip(codes, batch.disassemble(OURS, config, codes), batch.disassemble(LLVM, config, codes), strict=True)]


def agrees(case: Case) -> bool:
    """LLVM shows the bytes of its own re-encoding, so for bits only the text counts; and it may call them invalid in a comment."""
    if isinstance(case.given, str):
        return case.ours == case.theirs or not (case.ours.code or case.theirs.code or CRASHED in (case.ours, case.theirs))
    calls_invalid = re.search(r"/\*|invalid_", case.theirs.text) is not None
    return case.ours.text == case.theirs.text or (calls_invalid and case.ours == REFUSED)


def judge(cases: list[Case]) -> Iterator[tuple[str, Case]]:
    """Asks LLVM about its own answers, and names the kind of each difference."""
    differing = [case for case in cases if not agrees(case)]
    yield from ((AGREES, case) for case in cases if agrees(case))
    if differing:
        config = differing[0].config
        again = batch.assemble(LLVM, config, [case.theirs.text if case.theirs.code else "" for case in differing])
        codes = [case.theirs.code or b"\xff" * 4 for case in differing]
        ours = batch.disassemble(OURS, config, codes)
        theirs = batch.disassemble(LLVM, config, codes) if has_disassembler(config) else ours
        for case, *evidence in zip(differing, again, theirs, ours, strict=True):
            yield kind_of_fault(case, Evidence(*evidence)) or UNEXPLAINED, case


def run_config(config: str, seed: int, count: int) -> tuple[Counter[str], list[tuple[str, Case]]]:
    chance = random.Random(f"{seed} {config}")
    valid = samples(config, seed, 3)
    bit_cases = count // 2 if has_disassembler(config) else 0
    mutator = TextMutator([answer.text for answer in valid], chance)
    formats = defaultdict(list)
    for answer in valid:
        formats[answer.text.split("_")[0]].append(answer)
    pools = [valid] * len(formats) + list(formats.values())
    verdicts = list(judge(compare_text(config, [mutator.mutant() for _ in range(count - bit_cases)])))
    verdicts += judge(compare_bits(config, [flip_bits(chance.choice(chance.choice(pools)).code, chance) for _ in range(bit_cases)]))
    return Counter(kind for kind, _ in verdicts), [verdict for verdict in verdicts if verdict[0] != AGREES]


def run(configs: list[str], seed: int, count: int) -> tuple[Counter[str], list[tuple[str, Case]]]:
    totals: Counter[str] = Counter()
    differences = []
    with ProcessPoolExecutor() as pool:
        for counts, found in pool.map(run_config, configs, [seed] * len(configs), [count // len(configs)] * len(configs)):
            totals += counts
            differences += found
    return totals, differences


def agreement(totals: Counter[str]) -> float:
    """The share of agreement among the cases in which LLVM neither crashes nor contradicts itself."""
    return totals[AGREES] / (totals.total() - sum(totals[kind] for kind in CONTRADICTIONS))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--only", default="", help="a regex for the processors")
    parser.add_argument("--show", default=UNEXPLAINED, help="a regex for the kinds of which to print examples")
    options = parser.parse_args()
    totals, differences = run([config for config in CONFIGS if re.search(options.only, config)], options.seed, options.cases)
    for _, case in [difference for difference in differences if re.search(options.show, difference[0])][:50]:
        print(case)
    for kind, count in totals.most_common():
        print(f"{count:9} {100 * count / totals.total():8.4f}%  {kind}")
    print(f"{100 * agreement(totals):.4f}% agree where LLVM neither crashes nor contradicts itself")
    return int(totals[UNEXPLAINED] > 0 or agreement(totals) < LEAST_AGREEMENT)


if __name__ == "__main__":
    sys.exit(main())
