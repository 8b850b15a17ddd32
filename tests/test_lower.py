"""gfxmc lower: the instructions that llc selects, and located errors for other IR."""

import random
import re

from harness import Case, needs

PROCESSORS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
FENCE = 'call void asm sideeffect "", ""()'


def setreg(selector: int, value: object) -> str:
    return f"call void @llvm.amdgcn.s.setreg(i32 {selector}, i32 {value})"


def function(name: str, lines: list[str], head: str = "amdgpu_cs void") -> str:
    body = "".join(f"  {line}\n" for line in lines)
    return f"define {head} @{name}(i32 inreg %a, i64 inreg %q, float %v, i32 inreg %b) {{\n{body}}}\n"


def random_selector(rng: random.Random) -> int:
    register = rng.choice([1, 1, 1, 2, 3, rng.randrange(64)])
    offset, width = rng.choice([(0, 4), (4, 4), (0, 8), (rng.randrange(32), rng.randrange(1, 33))])
    return register | offset << 6 | (width - 1) << 11


def random_function(rng: random.Random, name: str) -> str:
    lines = []
    for i in range(rng.randrange(1, 5)):
        value = rng.choice(["%a", "%b", rng.randrange(-20, 300), rng.randrange(-(2**31), 2**31)])
        if rng.random() < 0.25:
            lines += [f"%r{i} = call i32 @llvm.amdgcn.s.getreg(i32 {random_selector(rng)})", FENCE]
            value = f"%r{i}"
        lines += [setreg(random_selector(rng), value), FENCE]
    return function(name, [*lines, "ret void"])


def encodings(assembly: str) -> dict[str, list[str]]:
    """Each function's instructions, without the scheduling hints that llc adds."""
    # llc leaves out the wait state before s_set_vgpr_msb, and puts its encoding on another line.
    assembly = re.sub(r"(\ts_nop 0 .*\n)?\ts_set_vgpr_msb 0(?s:.*?); encoding", "\ts_set_vgpr_msb 0 ; encoding", assembly)
    parts = re.split(r"^(\w+):", assembly, flags=re.MULTILINE)
    return {
        name: [" ".join(line.split()) for line in body.splitlines() if "; encoding:" in line and "s_delay_alu" not in line]
        for name, body in zip(parts[1::2], parts[2::2])
    }


class Lowering(Case):
    def requested(self, processor: str, *requests: str) -> list[str]:
        flags = [word for request in requests for word in ("-e", request)]
        return [line.strip() for line in self.gfxmc("lower", f"-mcpu={processor}", *flags).splitlines()]

    def test_a_constant_for_whole_modes(self):
        self.assertEqual(self.requested("gfx1010", "setreg 14337, 0x2a5"), ["s_round_mode 0x5", "s_denorm_mode 10"])
        self.assertEqual(self.requested("gfx1100", "setreg hwreg(HW_REG_MODE, 4, 4), 3"), ["s_denorm_mode 3"])
        self.assertEqual(self.requested("gfx900", "setreg 14337, 0x255"), ["s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0x255"])

    def test_wait_states_between_accesses(self):
        requests = "setreg hwreg(HW_REG_MODE), s4", "getreg s5, hwreg(HW_REG_STATUS)", "getreg s6, hwreg(HW_REG_MODE)"
        self.assertEqual([line.split(" h")[0].split(",")[0] for line in self.requested("gfx900", *requests)],
                         ["s_setreg_b32", "s_getreg_b32 s5", "s_nop 0", "s_getreg_b32 s6"])
        self.assertEqual(len(self.requested("gfx1030", *requests)), 3)

    @needs("llc-22")
    def test_random_functions_agree_with_llc(self):
        rng = random.Random(4)
        source = "".join(random_function(rng, f"f{i}") for i in range(120))
        source += function("callable", [setreg(2049, "%a"), FENCE, "ret void"], "void")
        source += "".join(function(f"r{i}", [f"ret i32 {value}"], "amdgpu_ps i32") for i, value in enumerate(["%b", 5, 4000, 70000]))
        for processor in PROCESSORS:
            flags = "-mtriple=amdgcn", f"-mcpu={processor}", "-show-mc-encoding", self.write("in.ll", source), "-o", "-"
            ours, theirs = encodings(self.gfxmc("lower", *flags)), encodings(self.tool("llc-22", *flags).decode())
            self.assertEqual(len(theirs), 125)
            for name, wanted in theirs.items():
                self.assertEqual(ours[name], wanted, f"{processor} {name}")

    def test_the_output_assembles(self):
        lines = ["entry:", setreg(14337, 85) + " #1", r'tail call void asm sideeffect "s_nop 1\0A\09s_sleep 2", "~{memory}"()', "ret void, !dbg !3"]
        source = '\ufefftarget triple = "amdgcn"\n' + function('"a b"', lines) + "attributes #1 = { nounwind }\n!3 = !{}\n"
        assembly = self.gfxmc("lower", "-mcpu=gfx1100", stdin=source.replace("\n", "\r\n"))
        self.assertEqual(re.findall(r"\ts_\w+", self.gfxmc("mc", "-mcpu=gfx1100", stdin=assembly)),
                         ["\ts_round_mode", "\ts_denorm_mode", "\ts_nop", "\ts_sleep", "\ts_endpgm"])

    def test_other_ir_is_named_and_located(self):
        for line, message in [
            ("%x = add i32 %a, 1", "2:8: error: cannot lower 'add'"),
            ("br label %next", "2:3: error: cannot lower 'br'"),
            ("call void @other()", "2:13: error: cannot lower a call of @other"),
            (setreg(1, "%v"), "2:46: error: %v is not in an SGPR"),
            (setreg(1, "%z"), "2:46: error: %z is not defined"),
            ("%x = call i32 @llvm.amdgcn.s.getreg(i32 %a)", "2:39: error: the selector must be a constant"),
            ('call void asm "", "s"(i32 %a)', "2:22: error: inline asm with operands"),
        ]:
            self.write("in.ll", function("f", [line, "ret void"]))
            self.assertIn("in.ll:" + message, self.refused("lower", "-mcpu=gfx900", "in.ll", "-o", "out.s"))

    def test_names_that_would_not_assemble(self):
        for name in ("f", '"f"', ".", ".text", ".Lfunc_end0", ".amdgcn.next_free_vgpr"):
            source = function("f", ["ret void"]) + function(name, ["ret void"])
            self.assertRegex(self.refused("lower", "-mcpu=gfx900", stdin=source), ":4:23: error: .*(twice|for itself)")

    def test_every_truncation_is_refused(self):
        source = function("f", [setreg(1, "%a"), FENCE, "ret void"]).rstrip()
        for size in range(1, len(source), 3):
            self.refused("lower", "-mcpu=gfx900", stdin=source[:size])

    def test_bad_requests(self):
        for request, message in [
            ("setreg hwreg(HW_REG_MOD), 1", "did you mean 'HW_REG_MODE'"),
            ("setreg 1, v0", "expected one SGPR or a 32-bit integer"),
            ("getreg 5, 1", "expected one SGPR"),
            ("setreg 1", "two operands"),
            ("set 1, 1", "expected 'setreg"),
        ]:
            self.assertIn(message, self.refused("lower", "-mcpu=gfx900", "-e", request))
