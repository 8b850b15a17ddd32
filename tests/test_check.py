"""gfxmc check: each rule on small programs, and then on what clang writes, whole and with one line deleted."""

import json
import random
import re
import unittest
import xml.etree.ElementTree as ET

from harness import GFXMC, ROOT, Case, needs
from matrix_kernels import matrix_source

LOAD = "global_load_dword v1, v[2:3], off"
OTHER = "global_load_dword v4, v[2:3], off"
USE = "v_mov_b32 v9, v1"
MFMA = "v_mfma_f32_32x32x8f16 v[0:15], v[20:21], v[22:23], v[0:15]"
WMMA = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]"

# The target, a program whose lines are parted by "|" and whose faulty line begins with ">", the rule and the fix.
FAULTY = [
    ("gfx900", f"s_endpgm|second:|{LOAD}|>{USE}", "missing-wait", "s_waitcnt vmcnt(0)"),
    ("gfx900", f"{LOAD}|{OTHER}|{OTHER}|>{USE}", "missing-wait", "s_waitcnt vmcnt(2)"),
    ("gfx900", f"{LOAD}|{OTHER}|s_waitcnt vmcnt(2)|>v_mov_b32 v1, 0", "missing-wait", "s_waitcnt vmcnt(1)"),
    ("gfx900:xnack-", f"{LOAD}|global_store_dword v[2:3], v5, off|>{USE}", "missing-wait", "s_waitcnt vmcnt(1)"),
    ("gfx1030", f"{LOAD}|global_store_dword v[2:3], v5, off|>{USE}", "missing-wait", "s_waitcnt vmcnt(0)"),
    ("gfx900", f"flat_load_dword v1, v[2:3]|>{USE}", "missing-wait", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    (
        "gfx900",
        "s_load_dword s0, s[4:5], 0|s_load_dword s1, s[4:5], 4|s_waitcnt lgkmcnt(1)|>s_mov_b32 s2, s0",
        "missing-wait",
        "s_waitcnt lgkmcnt(0)",
    ),
    (
        "gfx900",
        f"ds_read_b32 v1, v0|s_load_dword s1, s[4:5], 4|s_waitcnt lgkmcnt(1)|>{USE}",
        "missing-wait",
        "s_waitcnt lgkmcnt(0)",
    ),
    ("gfx900", f"top:|>{USE}|{LOAD}|{OTHER}|s_cbranch_scc1 top", "missing-wait", "s_waitcnt vmcnt(1)"),
    ("gfx900", f"{LOAD}|s_cbranch_scc1 on|{OTHER}|on:|s_waitcnt vmcnt(1)|>{USE}", "missing-wait", "s_waitcnt vmcnt(0)"),
    (
        "gfx900",
        f"{LOAD}|s_getpc_b64 s[0:1]|pc:|s_add_u32 s0, s0, far-pc|s_addc_u32 s1, s1, 0|s_setpc_b64 s[0:1]|far:|>{USE}",
        "missing-wait",
        "s_waitcnt vmcnt(0)",
    ),
    (
        "gfx900",
        f"s_cmp_eq_u32 s0, 0|s_cbranch_scc1 a|{LOAD}|a:|s_mov_b32 s0, s1|s_cmp_eq_u32 s0, 0|s_cbranch_scc1 b"
        + "|s_waitcnt vmcnt(0)|b:|>"
        + USE,
        "missing-wait",
        "s_waitcnt vmcnt(0)",
    ),
    ("gfx600", "buffer_store_dword v1, off, s[0:3], 0|>v_mov_b32 v1, 0", "missing-wait", "s_waitcnt expcnt(0)"),
    ("gfx1030", "exp pos0 v0, v1, v2, v3|>v_mov_b32 v1, 0", "missing-wait", "s_waitcnt expcnt(0)"),
    ("gfx1100", f"lds_param_load v1, attr0.x|>{USE}", "missing-wait", "s_waitcnt expcnt(0)"),
    (
        "gfx1201",
        f"{LOAD}|s_load_b32 s0, s[4:5], 0|>v_add_f32 v9, s0, v1",
        "missing-wait",
        "s_wait_loadcnt 0\ns_wait_kmcnt 0",
    ),
    (
        "gfx1201",
        f"image_sample v1, v2, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D|s_wait_loadcnt 0|>{USE}",
        "missing-wait",
        "s_wait_samplecnt 0",
    ),
    ("gfx1201", f"{LOAD}|>{LOAD}", "missing-wait", "s_wait_loadcnt 0"),
    ("gfx1250", f"{LOAD}|>v_mov_b32 v2, 0", "missing-wait", "s_wait_xcnt 0"),
    ("gfx1250", f"s_set_vgpr_msb 0x40|{LOAD}|s_set_vgpr_msb 1|>{USE}", "missing-wait", "s_wait_loadcnt 0"),
    ("gfx900", "s_setreg_b32 hwreg(1), s0|>s_getreg_b32 s1, hwreg(1)", "setreg", "s_nop 1"),
    ("gfx900", "v_readfirstlane_b32 s0, v0|v_nop|>global_load_dword v1, v2, s[0:1]", "valu-sgpr", "s_nop 3"),
    ("gfx600", "s_mov_b32 s0, 0|>s_buffer_load_dword s5, s[0:3], 0", "salu-sgpr", "s_nop 3"),
    ("gfx803", "v_cmpx_eq_u32 vcc, v0, v1|>v_mov_b32 v2, v3 row_shl:1", "valu-exec", "s_nop 4"),
    ("gfx900", "s_mov_b32 m0, s0|>s_sendmsg sendmsg(MSG_INTERRUPT)", "m0", "s_nop 0"),
    ("gfx942", "global_store_dwordx4 v[0:1], v[4:7], off|>v_mov_b32 v6, 0", "store-data", "s_nop 1"),
    ("gfx900", "v_mov_b32 v3, 0|s_branch on|s_nop 7|on:|>v_mov_b32 v2, v3 row_shl:1", "lane-crossing", "s_nop 0"),
    ("gfx942", f"v_cvt_sr_fp8_f32 v1, v2, v3 op_sel:[0,0,1,0]|>{USE}", "forwarding", "s_nop 0"),
    ("gfx942", f"v_exp_f32 v1, v0|>{USE}", "forwarding", "s_nop 0"),
    ("gfx90a", f"v_dot2_f32_f16 v1, v2, v3, v4|>{USE}", "dot-result", "s_nop 2"),
    ("gfx90a", f"v_mov_b32 v20, 0|>{MFMA}", "mfma-source", "s_nop 1"),
    ("gfx90a", f"{MFMA}|>{USE}", "mfma-result", "s_nop 15\ns_nop 2"),
    ("gfx942", f"{MFMA}|>{USE}", "mfma-result", "s_nop 10"),
    ("gfx942", f"top:|v_mov_b32 v16, v0|s_nop 1|{MFMA}|s_branch on|on:|>{USE}|s_branch top", "mfma-result", "s_nop 9"),
    ("gfx950", f"{MFMA}|>{USE}", "mfma-result", "s_nop 11"),
    ("gfx942", f"{MFMA}|>v_mfma_f32_16x16x16f16 v[0:3], v[20:21], v[22:23], v[0:3]", "mfma-accumulator", "s_nop 8"),
    (
        "gfx942",
        f"{MFMA.replace('v[0:15]', 'a[0:15]', 1).replace('v[0:15]', 'a[16:31]')}|>v_accvgpr_write_b32 a16, 0",
        "mfma-overwrite",
        "s_nop 6",
    ),
    ("gfx90a:xnack+", f"{LOAD}|>global_load_dword v2, v[6:7], off", "replay", "s_nop 0"),
    ("gfx1010", "global_store_dword v0, v1, s[0:1]|>s_mov_b32 s0, 0", "sgpr-overwrite", "s_waitcnt_depctr 0xffe3"),
    ("gfx1010", f"ds_write_b32 v0, v5|s_branch on|on:|>{LOAD}", "lds-branch-vmem", "s_waitcnt_vscnt null, 0"),
    ("gfx1010", "global_atomic_fmax v[0:1], v2, off|>s_denorm_mode 0", "denorm-mode", "s_nop 2"),
    ("gfx1100", f"v_exp_f32 v1, v0|>{USE}", "trans-result", "s_waitcnt_depctr 0xfff"),
    ("gfx1100", f"{USE}|>lds_param_load v1, attr0.x wait_vdst:15", "parameter-load", "s_waitcnt_depctr 0xfff"),
    (
        "gfx1201",
        "v_mov_b32 v0, s0|s_mov_b32 s0, 1|>v_mov_b32 v1, s0",
        "sgpr-forwarding",
        "s_wait_alu depctr_sa_sdst(0)",
    ),
    ("gfx1250", "v_exp_f32 v1, v0|>v_mov_b32 v0, 0", "trans-source", "v_nop"),
    ("gfx1250", f"{WMMA}|s_nop 7|v_nop|>{USE}", "wmma-result", "v_nop\nv_nop\nv_nop"),
    ("gfx1250", f"{WMMA}|v_nop|v_nop|v_nop|>v_mov_b32 v8, 0", "wmma-source", "v_nop"),
    ("gfx900", ">s_branch 1|v_mov_b32 v0, 0x12345678", "branch-target", None),
    ("gfx1250", f"{LOAD}|s_cbranch_scc1 on|s_set_vgpr_msb 1|s_endpgm|on:|>{USE}", "missing-wait", "s_wait_loadcnt 0"),
    ("gfx900", ">s_branch 100", "branch-target", None),
    ("gfx900", ">.long 0xffffffff", "invalid-instruction", None),
]

SOUND = [
    ("gfx900", f"{LOAD}|{LOAD}|s_waitcnt vmcnt(0)|{USE}"),
    ("gfx900", f"ds_read_b32 v1, v0|s_load_dword s1, s[4:5], 4|ds_read_b32 v2, v0|s_waitcnt lgkmcnt(1)|{USE}"),
    ("gfx900", "ds_read_u16_d16 v1, v0|ds_read_u16_d16_hi v1, v0 offset:2"),
    ("gfx900", "ds_read_b32 v1, v0|" + "ds_write_b32 v0, v2|" * 15 + f"s_waitcnt lgkmcnt(15)|{USE}"),
    ("gfx900", f"{LOAD}|s_swappc_b64 s[30:31], s[4:5]|{USE}"),
    (
        "gfx900",
        f"s_cmp_eq_u32 s0, 0|s_cbranch_scc1 a|{LOAD}|a:|s_cmp_eq_u32 s0, 0|s_cbranch_scc1 b|s_waitcnt 0|b:|{USE}",
    ),
    (
        "gfx900",
        f"{LOAD}|s_cmp_eq_u32 s0, 1|s_cbranch_scc1 a|{OTHER}|a:|s_cmp_eq_u32 s0, 1|s_cbranch_scc1 b"
        + f"|s_waitcnt vmcnt(1)|{USE}|b:",
    ),
    ("gfx900", "s_branch on|.long 0xffffffff, 0x7e0002ff|on:|v_nop"),
    ("gfx90a:xnack-", f"{LOAD}|global_load_dword v2, v[6:7], off"),
    ("gfx942", f"{MFMA}|{MFMA}"),
    ("gfx950", "v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[44:51], v[44:51], a[2:17]"),
    ("gfx90a", f"{MFMA}|v_mfma_f32_4x4x4f16 v[0:3], v[20:21], v[22:23], 0|s_nop 4|v_mov_b32 v30, v1"),
    ("gfx1030", "v_cmpx_eq_u32 v0, v1|v_mov_b32 v2, v3 row_shl:1"),
    ("gfx1100", "lds_param_load v1, attr0.x|v_interp_p10_f32 v2, v1, v0, v1 wait_exp:0"),
    ("gfx1250", f"s_set_vgpr_msb 0x40|{LOAD}|s_set_vgpr_msb 0|{USE}"),
    ("gfx1250", f"s_set_vgpr_msb 0x40|s_branch on|back:|s_set_vgpr_msb 0|{USE}|s_endpgm|on:|{LOAD}|s_branch back"),
]

KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
.globl k
.p2align 8
.type k,@function
k:
{code}
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 8
  .amdhsa_group_segment_fixed_size 256
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64,
     .group_segment_fixed_size: {lds}, .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: {vgprs},
     .max_flat_workgroup_size: 64}}
.end_amdgpu_metadata
"""


def kernel(*lines: str, lds: int = 256, vgprs: int = 16) -> str:
    return KERNEL.format(code="\n".join(lines), lds=lds, vgprs=vgprs)


class CheckCase(Case):
    def findings(self, *arguments: object, stdin: str = "") -> list[dict]:
        done = self.run_program(GFXMC, "check", "--json", *arguments, stdin=stdin)
        self.assertEqual(done.stderr, b"")
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, min(report["errors"], 1))
        return report["findings"]

    def rules(self, source: str, *arguments: object) -> list[tuple[str, int]]:
        return [(finding["rule"], finding["line"]) for finding in self.findings(*arguments, stdin=source)]


class Rules(CheckCase):
    def test_each_fault_is_found_and_its_fix_is_enough(self):
        for target, program, rule, fix in FAULTY:
            with self.subTest(target=target, program=program):
                lines = [*program.split("|"), "s_endpgm"]
                at = next(i for i, line in enumerate(lines) if line.startswith(">"))
                lines[at] = lines[at][1:]
                found = self.findings(f"-mcpu={target}", stdin="\n".join(lines))
                self.assertEqual([(f["rule"], f["line"], f["fix"]) for f in found], [(rule, at + 1, fix)])
                if fix:
                    lines.insert(at, fix)
                    self.assertEqual(self.rules("\n".join(lines), f"-mcpu={target}"), [])

    def test_sound_code_has_no_finding(self):
        for target, program in SOUND:
            with self.subTest(target=target, program=program):
                self.assertEqual(self.rules(program.replace("|", "\n") + "\ns_endpgm", f"-mcpu={target}"), [])

    def test_every_rule_has_a_case_and_is_documented(self):
        names = {line.split()[0] for line in self.gfxmc("check", "--rules").splitlines()}
        elsewhere = {"register-range", "spare-register", "metadata", "runs-off-end", "compiler-habit"}
        self.assertEqual(names, {case[2] for case in FAULTY} | elsewhere)
        page = (ROOT / "docs/checking.md").read_text()
        self.assertEqual([name for name in names if f"`{name}`" not in page], [])

    def test_functions_wait_on_entry_and_before_they_return(self):
        def function(*lines: str) -> list[tuple[str, int]]:
            return self.rules("\n".join([".type f,@function", "f:", *lines, "s_setpc_b64 s[30:31]"]), "-mcpu=gfx900")

        self.assertEqual(function("s_waitcnt 0", USE), [])
        self.assertEqual(function("s_waitcnt lgkmcnt(0)", USE), [("missing-wait", 4)])
        self.assertEqual(function("s_waitcnt 0", LOAD), [("missing-wait", 5)])

    def test_many_lapses_from_a_habit_are_one_warning(self):
        pair = "v_cmp_eq_u32 vcc, v0, v1\nv_cndmask_b32 v2, v3, v4, vcc\n"
        self.assertEqual(self.rules(pair, "-mcpu=gfx942"), [("valu-sgpr", 2)])
        found = self.findings("-mcpu=gfx942", stdin=pair * 5 + f"v_exp_f32 v1, v0\n{USE}")
        self.assertEqual(
            [(f["rule"], f["severity"]) for f in found], [("compiler-habit", "warning"), ("forwarding", "error")]
        )
        self.assertIn("5 places", found[0]["message"])

    def test_registers_against_the_descriptor(self):
        for line, rules in [
            ("v_accvgpr_write_b32 a7, v7", []),
            ("v_mov_b32 v16, 0", ["register-range"]),
            ("v_accvgpr_write_b32 a8, 0", ["register-range"]),
            ("s_mov_b32 s16, 0", ["register-range"]),
            ("v_mov_b32 v8, 0", ["spare-register"]),
        ]:
            self.assertEqual(self.rules(kernel(line, "s_endpgm")), [(rule, 6) for rule in rules], line)

    def test_metadata_against_the_descriptor(self):
        self.assertEqual(self.rules(kernel("s_endpgm", lds=512, vgprs=17)), [("metadata", 9)] * 2)

    def test_running_off_the_end(self):
        self.assertEqual(self.rules(kernel("v_nop", ".p2align 6")), [("runs-off-end", 6)])
        self.assertEqual(self.rules(kernel("s_cbranch_scc0 out", "s_endpgm", "out:")), [("runs-off-end", 6)])
        self.assertEqual(self.rules(kernel("top: s_cbranch_scc0 top")), [("runs-off-end", 6)])


class Reports(CheckCase):
    MACROS = f".macro fetch\n  {LOAD}\n.endm\n.macro use\n  {USE}{{}}\n.endm\nfetch\nuse{{}}\n"

    def test_a_finding_reads_like_a_compilers(self):
        self.write("k.s", self.MACROS.format("", ""))
        lines = [line for line in self.refused("check", "-mcpu=gfx900", "k.s").splitlines() if line.startswith("k.s")]
        self.assertEqual(
            lines,
            [
                "k.s:5:3: error: v1 is read while a load into it may still be in flight [missing-wait]",
                "k.s:8:1: note: in macro 'use', called here",
                "k.s:2:3: note: the load is issued here",
                "k.s:7:1: note: in macro 'fetch', called here",
                "k.s:5:3: note: insert 's_waitcnt vmcnt(0)' before this instruction",
            ],
        )

    def test_a_binary_gives_the_kernel_and_offset(self):
        self.gfxmc("as", self.write("k.s", kernel("v_nop", LOAD, "v_mov_b32 v0, v1", "s_endpgm")), "-o", "k.co")
        messages = self.refused("check", "k.co")
        self.assertIn("k.co:k+0xc: error: v1 is read", messages)
        self.assertIn("k.co:k+0x4: note: the load is issued here\nglobal_load_dword v1", messages)
        self.assertEqual([(f["kernel"], f["offset"]) for f in self.findings("k.co", "-k", "k")], [("k", 12)])
        self.assertIn("no kernel or function matches", self.refused("check", "k.co", "-k", "other"))

    def test_silencing(self):
        fault = [("missing-wait", 5)]
        for inner, outer, flags, expected in [
            (" ; check: allow missing-wait", "", [], []),
            ("", " // check: allow m0, missing-*", [], []),
            ("", " ; check: allow", [], []),
            (" ; check: allow m0", "", [], fault),
            (" ; check: allowed", "", [], fault),
            ("", "", ["--allow", "m0,missing-wait"], []),
            ("", "", ["-Wno-missing-wait"], []),
            ("", "", ["--allow=mfma-*"], fault),
        ]:
            self.assertEqual(self.rules(self.MACROS.format(inner, outer), "-mcpu=gfx900", *flags), expected)
        self.assertIn("missing-wait", self.refused("check", "--allow", "missing-wiat", "-mcpu=gfx900"))

    def test_input_that_cannot_be_checked(self):
        self.assertIn("no processor is named", self.refused("check", stdin="v_nop"))
        self.assertIn("<stdin>:1:1: error", self.refused("check", "-mcpu=gfx900", stdin="v_nope"))
        self.assertIn("cannot read", self.refused("check", "absent.s"))

    def test_random_code_is_survived(self):
        chance = random.Random(7)
        for processor in ["gfx600", "gfx950", "gfx1010", "gfx1100", "gfx1250"]:
            words = [chance.getrandbits(32) for _ in range(4000)]
            source = "".join(f"s_cbranch_scc0 {chance.randrange(-9, 9)}\n.long {word}\n" for word in words)
            self.gfxmc("as", "-c", f"-mcpu={processor}", "-o", "k.o", "-", stdin="s_setpc_b64 s[0:1]\n" + source)
            self.assertTrue(self.findings("k.o"))
            self.assertIn("digraph", self.gfxmc("dis", "--graph", "k.o"))
            self.assertIn(" v:", self.gfxmc("dis", "--live", "k.o"))


class Views(Case):
    def build(self) -> None:
        source = kernel(
            "s_mov_b32 s0, 4",
            "outer: v_mov_b32 v4, 0",
            f"inner: {LOAD}",
            "v_add_u32 v4, v4, v1",
            "s_cbranch_scc0 inner",
            "s_sub_u32 s0, s0, 1",
            "s_cbranch_scc0 outer",
            "v_accvgpr_write_b32 a0, v4",
            "global_store_dword v[2:3], a0, off",
            "s_endpgm",
        )
        self.gfxmc("as", self.write("k.s", source), "-o", "k.co")

    def test_live_registers(self):
        self.build()
        source = self.gfxmc("dis", "--live", "k.co")
        counts = [" ".join(line.split(";")[1].split()) for line in source.splitlines() if "; v:" in line]
        self.assertEqual(
            counts[:10],
            [
                "v:2 s:0",
                "v:2 s:1",
                "v:3 s:1",
                "v:4 s:1",
                "v:3 s:1",
                "v:3 s:1",
                "v:3 s:1",
                "v:3 s:0",
                "v:2 a:1 s:0",
                "v:0 s:0",
            ],
        )
        self.gfxmc("as", "-o", "again.co", "-", stdin=source)

    def test_graph(self):
        self.build()
        graph = self.gfxmc("dis", "--graph", "k.co")
        edges = {(b, a) if back else (a, b) for a, b, back in re.findall(r"b(\d) -> b(\d)(.*dir=back)?", graph)}
        self.assertEqual(edges, {("0", "1"), ("1", "2"), ("2", "2"), ("2", "3"), ("3", "1"), ("3", "4")})
        outline = "".join(re.findall(r"(?m)cluster_\d \{|^  b\d(?= \[)|^  \}", graph)).replace(" ", "")
        self.assertEqual(outline, "b0cluster_1{b1cluster_2{b2}b3}b4")
        self.assertRegex(graph, r"b2 \[.*1 VALU, 1 VMEM, 1 branch.*missing-wait")

    @needs("dot")
    def test_a_name_stays_text_in_the_graph(self):
        source = '.type "a<b>&\\"c\\\\N",@function\n"a<b>&\\"c\\\\N": s_endpgm'
        self.gfxmc("as", "-c", "-mcpu=gfx900", "-o", "k.o", "-", stdin=source)
        picture = self.tool("dot", "-Tsvg", stdin=self.gfxmc("dis", "--graph", "k.o"))
        self.assertIn('a<b>&"c\\N', "".join(ET.fromstring(picture).itertext()))


def registers_in(text: str) -> set[str]:
    found = re.findall(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])", text)
    return {f"{file}{n}" for file, one, low, high in found for n in range(int(one or low), int(one or high) + 1)}


def guards_load(lines: list[str], at: int) -> bool:
    """Whether the wait follows a load that its counter counts, and the next instruction reads what that loaded."""
    wait, use = lines[at], lines[at + 1]
    if not re.match(r"s_wait(cnt |_)", wait) or not use.startswith("v_"):
        return False
    for line in reversed(lines[:at]):
        if re.match(r"s_wait|s_c?branch|s_swap|\S+:", line):
            return False
        if re.match(r"\w*_(load|read)", line) and not line.startswith("v_"):
            counter = "lgkm|km" if line.startswith("s_") else "lgkm|ds" if line.startswith("ds_") else "vm|load"
            if re.search(f"({counter})cnt", wait) and registers_in(line.split(",")[0]) & registers_in(
                use.partition(",")[2]
            ):
                return True
    return False


@needs("clang-22")
class CompilerOutput(CheckCase):
    VARIED = (ROOT / "tests/varied_kernels.cl").read_text()

    def compile(self, source: str, processor: str) -> list[str]:
        """The lines without comments. They must have no finding."""
        flags = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", "-nogpulib", "-cl-no-stdinc", "-w", "-O2"]
        text = self.tool("clang-22", *flags, "-S", "-o", "-", "-x", "cl", "-", stdin=source).decode()
        self.assertEqual(self.findings(stdin=text), [])
        lines = (line.split(";")[0].strip() for line in text.partition(".amdgpu_metadata")[0].splitlines())
        return [line for line in lines if line and not line.startswith("s_delay_alu")]

    def share_found(self, lines: list[str], changes: dict[int, str], rounds: int) -> float:
        """Makes one of the changes in each function, several times over. An error in that function finds it."""
        by_function: dict[str, list[int]] = {}
        for at, line in enumerate(lines):
            if re.match(r"\w+:", line):
                places = by_function.setdefault(line[:-1], [])
            elif at in changes:
                places.append(at)
        chance = random.Random(1)
        for places in by_function.values():
            chance.shuffle(places)
        verdicts = []
        for turn in range(rounds):
            chosen = {places[turn]: name for name, places in by_function.items() if turn < len(places)}
            changed = "\n".join(changes[at] if at in chosen else line for at, line in enumerate(lines))
            faulty = {f["kernel"] for f in self.findings(stdin=changed) if f["severity"] == "error"}
            verdicts += [name in faulty for name in chosen.values()]
        self.assertGreater(len(verdicts), 10)
        return sum(verdicts) / len(verdicts)

    def test_every_deleted_wait_is_found(self):
        for processor in [
            "gfx600",
            "gfx700",
            "gfx803",
            "gfx900",
            "gfx90a",
            "gfx942",
            "gfx1010",
            "gfx1100",
            "gfx1201",
            "gfx1250",
        ]:
            with self.subTest(processor):
                lines = self.compile(self.VARIED, processor)
                waits = {at: "" for at in range(len(lines) - 1) if guards_load(lines, at)}
                self.assertEqual(self.share_found(lines, waits, 8), 1)

    def test_a_lost_wait_state_is_found(self):
        """Each s_nop loses just one, so this also shows that the distances are the compiler's."""
        for processor in ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx1250"]:
            with self.subTest(processor):
                lines = self.compile(matrix_source(processor), processor)
                nops = {at: line.split() for at, line in enumerate(lines) if re.match("[sv]_nop", line)}
                shorter = {at: f"s_nop {int(nop[1]) - 1}" if nop[1:] > ["0"] else "" for at, nop in nops.items()}
                self.assertGreater(self.share_found(lines, shorter, 4), 0.98)

    def test_rdna_matrix_kernels_are_sound(self):
        for processor in ["gfx1100", "gfx1201"]:
            lines = self.compile(matrix_source(processor), processor)
            found = self.findings(stdin="\n".join(line for line in lines if line != "v_nop"))
            self.assertEqual({finding["rule"] for finding in found}, {"wmma-result"})


if __name__ == "__main__":
    unittest.main()
