"""The kernels and the C programs under examples/ build cleanly and do what they say."""

from c_programs import ProgramCase
from containers import bundle, compressed
from harness import HSA, ROOT, Case, needs

EXAMPLES = {gpu: ROOT / f"examples/saxpy-{gpu}.s" for gpu in ("gfx942", "gfx1100")}


class Kernels(Case):
    def test_they_build_pass_the_checker_and_round_trip(self):
        for gpu, source in EXAMPLES.items():
            with self.subTest(gpu):
                self.gfxmc("as", source, "-o", "kernel.hsaco")
                self.gfxmc("check", "kernel.hsaco")
                text = self.gfxmc("dis", "kernel.hsaco")
                self.assertIn("v_fmac_f32_e32 v2, s8, v1", text)
                self.gfxmc("as", self.write("again.s", text), "-o", "kernel.hsaco")
                self.assertEqual(self.gfxmc("dis", "kernel.hsaco"), text)

    @needs("llvm-mc-22")
    def test_their_objects_are_those_of_llvm(self):
        for gpu, source in EXAMPLES.items():
            with self.subTest(gpu):
                self.gfxmc("as", "-c", source, "-o", "ours.o")
                self.tool("llvm-mc-22", HSA, f"-mcpu={gpu}", "-filetype=obj", source, "-o", "theirs.o")
                self.assertEqual(self.read("ours.o"), self.read("theirs.o"))


class Programs(ProgramCase):
    def test_the_jit_makes_a_sound_kernel_or_says_why_not(self):
        jit = self.build(ROOT / "examples/jit.c")
        for gpu in ("gfx90a", "gfx942:xnack-", "gfx950"):
            self.write("fill.hsaco", self.tool(jit, gpu, "2.5"))
            self.gfxmc("check", "fill.hsaco")
            self.assertIn("v_mov_b32_e32 v1, 0x40200000", self.gfxmc("dis", "fill.hsaco"))
            self.assertIn(f"{gpu}, code object version 6, 1 kernel", self.gfxmc("info", "fill.hsaco"))
        for gpu, constant, message in (
            ("gfx942", "v256", r"^<source>:7:17: error: .*\n  v_mov_b32 v1, v256\n {16}\^\n$"),
            ("gfx942", "tpyo", r"^<source>:\d+:\d+: error: undefined symbol 'tpyo'"),
            ("gfx9422", "1", r"^gfxmc: error: unknown processor 'gfx9422'; did you mean 'gfx942'"),
        ):
            done = self.run_program(jit, gpu, constant)
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertRegex(done.stderr.decode(), message)

    def test_the_builder_needs_only_the_core_and_agrees_with_the_assembler(self):
        builder = self.build(ROOT / "examples/builder.c", "gfxmc-core")
        loop = """s_mov_b32 s4, 1000
            1: v_fma_f32 v1, v1, 0.5, -v2 clamp
            s_sub_u32 s4, s4, 1
            s_cmp_lg_u32 s4, 0
            s_cbranch_scc1 1b
            s_endpgm"""
        for gpu in ("gfx600", "gfx942", "gfx1100", "gfx1250"):
            self.gfxmc("as", f"-mcpu={gpu}", "--raw", "-", "-o", "loop.bin", stdin=loop)
            self.assertEqual(self.tool(builder, gpu), self.read("loop.bin"))

    def test_the_decoder_shows_reads_writes_and_targets(self):
        decoder = self.build(ROOT / "examples/decoder.c")
        self.gfxmc("as", "-c", EXAMPLES["gfx942"], "-o", "saxpy.o")
        lines = self.tool(decoder, stdin=compressed(bundle({"gfx942": self.read("saxpy.o")}))).decode().splitlines()
        self.assertEqual(len(lines), 15)
        self.assertEqual(
            [lines[i] for i in (0, 1, 6, 7, 12, 14)],
            [
                "saxpy, for gfx942:",
                "     0  s_load_dwordx4 s[4:7], s[0:1], 0x0  ; reads s[0:1]  ; writes s[4:7]",
                "    20  s_and_b64 exec, exec, vcc  ; reads s[126:127] s[106:107]  ; writes s[126:127] scc",
                "    24  s_cbranch_execz 9  ; reads exec  ; may go to 4c",
                "    40  v_fmac_f32_e32 v2, s8, v1  ; reads v2 s8 v1 exec  ; writes v2",
                "    4c  s_endpgm",
            ],
        )
        done = self.run_program(decoder, stdin="s_endpgm")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"<stdin>: error: this is not an ELF file", done.stderr)
