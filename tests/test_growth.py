"""Ten times the input takes about ten times the instructions and memory, in every command.

One source grows in all ways at once. Work in the square of any of them would add more than the margin."""

import re
import unittest

from containers import IS_SANITIZED, kernel
from harness import GFXMC, HSA, Case, needs

SMALL, MOST_GROWTH = 1500, 12
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n'
DESCRIBED = """  - {.name: NAME, .symbol: NAME.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: 8,
     .max_flat_workgroup_size: 64, .args: [ARGUMENTS]}
"""


def each(size: int, text: str) -> str:
    """`text` so many times, with its number for # and the next for %."""
    return "".join(text.replace("#", str(i)).replace("%", str(i + 1)) for i in range(size))


def sound_source(n: int) -> str:
    code = [
        each(n, "v_add_u32 v1, #, v2\n"),
        each(n // 2, ".Lb#: s_cbranch_scc0 .Lb%\ns_cbranch_scc1 .Lb#\n") + f".Lb{n // 2}:",
        ".macro add a\nv_add_u32 v1, \\a, v2\n.endm\n" + each(n, "add #\n"),
        each(n // 2, ".macro m#\ns_nop 0\n.endm\nm#\n"),
        each(n, ".set .Lf#, .Lf%+1\n") + f".Lf{n}=0\n" + each(n, "s_mov_b32 s0, .Lf#\n"),
        each(n, ".set .Lc%, max(.Lc#, 2)\ns_mov_b32 s0, .Lc#\n") + ".Lc0=0",
        each(n, "s_mov_b32 s0, datum#@rel32@lo\n"),
        each(n // 2, '.file % "folder#/file"\n.loc % %\ns_nop 0\n'),
        each(n, "label#: ") + f"s_mov_b32 s0, {each(n, '1+')}0",
        "s_endpgm",
    ]
    arguments = each(n // 10, "{.offset: #, .size: 1, .value_kind: by_value}, ")
    parts = [
        kernel("large", "\n".join(code)),
        kernel("long" * n),
        ".text\n" + each(n // 2, ".globl f#\n.type f#,@function\nf#: s_endpgm\n"),
        each(n // 4, kernel("k#").replace(".text", '.section code#, "ax"')),
        each(n // 4, '.section .text.g#, "axG", @progbits, g#, comdat\n.weak g#\ng#: s_endpgm\n'),
        '.section parts, "a"\n' + each(n // 2, ".subsection %\n.long #\n"),
        ".data\n" + each(n, "datum#: .quad datum#\n"),
        f".rept 1\n.quad {each(n, 'end-., ')}0\n.endr\nend:",
        f".macro wide {each(n, ' p#')}\n.long \\p0\n.endm\nwide {each(n, ' #')}",
        ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:",
        DESCRIBED.replace("NAME", "k0").replace("ARGUMENTS", arguments),
        each(n // 10, DESCRIBED.replace("NAME", "k%").replace("ARGUMENTS", "")),
        each(n // 2, "key#: #\n") + ".end_amdgpu_metadata\n",
    ]
    return TARGET + "\n".join(parts)


def early_errors(n: int) -> str:
    return TARGET + each(n // 20, "v_add_u32 v1, s#\n.lung #\n") + each(n, ".long #+\n.rept 1\n.err\n.endr\n")


def late_errors(n: int) -> str:
    line = f".byte {each(n, 'u/0, ')}0\n"
    return f"{TARGET}{line}.rept 1\n{line}.endr\n" + each(n, "s_branch .Lmissing#\n")


def findings(n: int) -> str:
    return TARGET + kernel("k", each(n, "global_load_dword v1, v[2:3], off\nv_mov_b32 v4, v1\n") + "s_endpgm")


@unittest.skipIf(IS_SANITIZED, "valgrind cannot run a sanitized program")
@needs("valgrind", "time")
class Growth(Case):
    def cost(self, command: list[str], status: int) -> tuple[int, int]:
        """Instructions, and the peak of memory."""
        counter = "valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts", "--log-file=log"
        for meter in (counter, ("time", "-f", "%M", "-o", "peak")):
            done = self.run_program(*meter, GFXMC, *command)
            self.assertEqual(done.returncode, status, done.stderr[:999])
        return int(re.findall(rb"summary: (\d+)", self.read("counts"))[0]), int(self.read("peak").split()[-1])

    def require_linear(self, make_source, status: int, *commands: str) -> None:
        for size in (SMALL, 10 * SMALL):
            self.write(f"{size}.s", make_source(size))
        for command in commands:
            with self.subTest(command):
                small, large = (self.cost(command.replace("#", str(n)).split(), status) for n in (SMALL, 10 * SMALL))
                self.assertLess(large[0] / small[0], MOST_GROWTH, "instructions")
                self.assertLess(large[1] / small[1], MOST_GROWTH, "memory")

    def test_sound_source(self) -> None:
        self.require_linear(
            sound_source,
            0,
            "as -c #.s -o #.o",
            f"mc {HSA} -mcpu=gfx900 -show-encoding #.s",
            "link -shared #.o -o #.co",
            "objdump -drt --threads=1 #.o",
            "dis -j1 #.co",
            "info -a #.co",
            "check -j1 #.co",
        )

    def test_errors(self) -> None:
        self.require_linear(early_errors, 1, "as #.s -o out")
        self.require_linear(late_errors, 1, "as #.s -o out")

    def test_findings(self) -> None:
        self.require_linear(findings, 1, "check -j1 #.s")
