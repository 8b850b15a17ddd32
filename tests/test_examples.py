"""The kernels under examples/ build cleanly, survive a round trip, and mean the same to LLVM."""

from harness import HSA, ROOT, Case, needs

EXAMPLES = {gpu: ROOT / f"examples/saxpy-{gpu}.s" for gpu in ("gfx942", "gfx1100")}


class Examples(Case):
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
