"""Includes point one way, as docs/architecture.md draws them."""

import graphlib
import re
import unittest

from harness import ROOT

BASE = {"core", "support", "container"}
# What each folder of src/ may include, beside its own headers and the public ones.
LOWER = {
    "core": set(),
    "gen": {"core"},
    "support": {"core"},
    "container": {"core", "support"},
    "hazard": {"core", "support"},
    "link": BASE,
    "asm": BASE,
    "info": BASE,
    "reference": BASE,
    "lower": BASE | {"hazard", "asm"},
    "check": BASE | {"hazard", "asm", "info"},
    "dis": BASE | {"asm", "check"},
    # The command's work is done by public calls. It shares only memory, threads and the wording of suggestions.
    "cli": {"support", "core/message.h"},
}


def includes(path):
    return re.findall(r'^#include "(\w+/.*)"', path.read_text(), re.MULTILINE)


class Layers(unittest.TestCase):
    def test_each_folder_includes_only_lower_ones(self):
        graphlib.TopologicalSorter(LOWER).prepare()
        for path in ROOT.glob("src/*/*.[ch]"):
            allowed = LOWER[path.parent.name] | {path.parent.name, "gfxmc"}
            for header in includes(path):
                self.assertTrue({header, header.split("/")[0]} & allowed, f"{path} includes {header}")

    def test_public_headers_and_examples_include_only_public_headers(self):
        for path in (*ROOT.glob("include/gfxmc/*.h"), *ROOT.glob("examples/*.c")):
            self.assertLessEqual({header.split("/")[0] for header in includes(path)}, {"gfxmc"}, path)

    def test_no_headers_include_one_another(self):
        headers = (*ROOT.glob("src/*/*.h"), *ROOT.glob("include/gfxmc/*.h"))
        graphlib.TopologicalSorter({f"{path.parent.name}/{path.name}": includes(path) for path in headers}).prepare()
