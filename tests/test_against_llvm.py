"""Every form of every instruction, and a quick run of the campaign, beside llvm-mc-22."""

import re
import unittest

import campaign
import faults
from harness import ROOT, needs


def rare_cases() -> list[campaign.Case]:
    cases = []
    for block in (ROOT / "tests/rare_instructions.txt").read_text().split("\n\n")[1:]:
        config, *lines = [line for line in block.splitlines() if not line.startswith("#")]
        cases += campaign.compare_text(config, [line for line in lines if " " in line])
        cases += campaign.compare_bits(config, [bytes.fromhex(line) for line in lines if " " not in line])
    return cases


@needs("llvm-mc-22")
class AgainstLlvm(unittest.TestCase):
    def test_rare_instructions(self):
        cases = rare_cases()
        self.assertGreater(len(cases), 10)
        self.assertEqual([str(case) for case in cases if not campaign.agrees(case)], [])

    def test_every_form(self):
        for config in campaign.CONFIGS:
            with self.subTest(config):
                samples = campaign.samples(config, seed=1, per_form=1)
                cases = campaign.compare_text(config, [sample.text for sample in samples])
                self.assertGreater(len(cases), 1000)
                verdicts = list(campaign.judge(cases))
                self.assertEqual([str(case) for kind, case in verdicts if kind == campaign.UNEXPLAINED], [])
                self.assertGreater(sum(kind == campaign.AGREES for kind, _ in verdicts), 0.98 * len(cases))

    def test_mutants(self):
        totals, differences = campaign.run(campaign.CONFIGS, seed=1, count=20_000)
        self.assertEqual([str(case) for kind, case in differences if kind == campaign.UNEXPLAINED], [])
        self.assertGreater(campaign.agreement(totals), campaign.LEAST_AGREEMENT)


class Documentation(unittest.TestCase):
    def test_every_kind_of_difference_is_listed(self):
        headings = re.findall(r"^### (.*)", (ROOT / "docs/llvm-differences.md").read_text(), re.MULTILINE)
        self.assertLessEqual(faults.KINDS, set(headings))
