"""The assembler remembers what recent lines came to. That must never show in its output or its messages."""

import random
import re

from harness import GFXMC, Case

WARM_UP = [f"s_mov_b32 s0, {number}" for number in range(1600)]
LONG_SUM = "+0" * 40

# Lines whose meaning depends on what came before, and lines that change it.
LINES = [
    "v_mov_b32 v[n], n",
    "v_mov_b32 v1, 8/2",
    "v_mov_b32 v1, 8/4",
    "v_mov_b32 v1, 8// a half",
    "v_mov_b32 v1, 8/* plus */+1",
    "v_mov_b32 v1, ';'",
    "v_mov_b32 v1, '/'",
    f"v_mov_b32 v1, 1{LONG_SUM}+n",
    f"v_mov_b32 v1, 2{LONG_SUM}+n",
    f"v_mov_b32 v1, 1{LONG_SUM * 4}",
    "v_mov_b32 v1, .amdgcn.next_free_vgpr",
    "v_mov_b32 v1, later",
    "v_mov_b32 v40, 0",
    "v_mov_b32 v90, 0",
    ".set .amdgcn.next_free_vgpr, 0",
    "v_cmp_eq_u32 vcc_lo, v0, v1",
    "v_cmp_eq_u32_e64 s[2:3], v0, v1",
    ".gfxmc_mode +wavefrontsize64",
    ".gfxmc_mode +wavefrontsize32",
    "n = (n + 1) % 9",
    "s_nop n",
    "s_wait_loadcnt 64",
    "s_branch 1f\n1:",
    "1: s_endpgm",
    "s_endpgm",
    ".ifndef shadowed\n.macro s_endpgm\ns_nop 7\n.endm\nshadowed = 1\n.endif",
    ".macros_off",
    ".macros_on",
    ".rept 2\ns_nop n\nn = (n + 1) % 9\n.endr",
    ".irp x, 1, 22, 3\ns_nop \\x\n.endr",
    ".loc 1 7",
    ".data\n; nothing\n\n.text",
    "; a comment / with a slash",
    "// another",
    "/* and */",
    "",
]


class RecentLines(Case):
    def outcome(self, lines, endings, flags):
        text = "".join(line + ending for line, ending in zip(lines, endings, strict=True))
        done = self.run_program(GFXMC, "mc", "-mcpu=gfx1200", "-o", "-", *flags, stdin=text)
        return done.returncode, done.stdout, re.findall(rb"^<stdin>:\d+:.*", done.stderr, re.MULTILINE)

    def compare(self, seed, choices, endings, *flags):
        chance = random.Random(seed)
        body = "\n".join(chance.choices(choices, k=3000)).split("\n")
        lines = ["n = 0", '.file 1 "a.c"', *WARM_UP, *(chance.choice(["", "\t"]) + line for line in body), "later = 5"]
        endings = chance.choices(endings, k=len(lines))
        distinct = [f"{line}\t;{number}" for number, line in enumerate(lines)]
        expected = self.outcome(distinct, endings, flags)
        self.assertEqual(self.outcome([f"{line}\t" for line in lines], endings, flags), expected)
        return expected

    def test_objects_are_those_of_lines_that_never_repeat(self):
        valid = [line for line in LINES if "v_cmp" not in line]
        for seed, endings in enumerate([["\n"], ["\r\n"], ["\n", "\r\n", "\r"]]):
            with self.subTest(endings=endings):
                status, output, warnings = self.compare(seed, valid, endings, "-filetype=obj")
                self.assertEqual(status, 0, warnings[-1])
                self.assertGreater(len(output), 12000)
                self.assertGreater(len(warnings), 50)

    def test_so_are_text_and_errors(self):
        status, output, messages = self.compare(9, LINES, ["\n"], "-show-encoding")
        self.assertEqual(status, 1)
        self.assertGreater(output.count(b"v_cmp_eq_u32"), 20)
        self.assertGreater(sum(b"error" in message for message in messages), 20)

    def test_a_full_store_starts_afresh(self):
        lines = [f"s_mov_b32 s1, {0x10000 + number * 7919 % 30011}" for number in range(70000)]
        code = self.tool(GFXMC, "as", "-mcpu=gfx900", "--raw", "-", "-o", "-", stdin="\n".join(lines))
        words = [b"\xff\x00\x81\xbe" + int(line.split()[-1]).to_bytes(4, "little") for line in lines]
        self.assertEqual(code, b"".join(words))
