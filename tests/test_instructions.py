"""Instructions on which LLVM 22 is wrong, with the manuals' result, and the assembler's reuse of repeated lines."""

import batch
from harness import GFXMC, HSA, Case

MC = [str(GFXMC), "mc"]

ENCODED = [
    ("gfx1200", "v_dual_mul_f32 v0, v4, v2 :: v_dual_add_f32 v1, v4, v3", "0405c8c804070000"),
    ("gfx1100", "v_mad_u64_u32 v[0:1], null, -20, v2, -20", "007cfed6ff04fe03ecffffff"),
    ("gfx1150", "s_cmp_lt_f16 0x3800, s2", "ff0251bf00380000"),
    ("gfx1200", "s_add_f16 s0, s1, 1.5", "01ff80a4003e0000"),
    ("gfx1200", "v_dot2_f32_f16_e64_dpp v1, v6, 1, v2 row_shl:1", "014013ccfa02091c060101ff"),
    ("gfx1250", "v_fract_f64 v[0:1], lit(1.0)", "fe7c007e000000000000f03f"),
    ("gfx1250", "s_mov_b64 s[0:1], lit(later)", "ff0180be00000000"),
    ("gfx1250", "s_mov_b64 s[0:1], lit64(later)", "fe0180be0000000000000000"),
]

REFUSED = [
    ("gfx1250", "v_add_nc_u64 v[2:3], lit(0x1122334455), v[4:5]", "does not fit"),
    ("gfx900", "v_add_f32_e64 v1, v2, lit(1)", "literal"),
    ("gfx1250", "global_atomic_add_u32 v1, v2, s[2:3] th:TH_ATOMIC_RETURN", "no destination"),
    ("gfx1250", "v_rcp_bf16_e32 v1, 2.0", "_e64"),
    ("gfx1200", "buffer_atomic_add_u32 v0, off, s[0:3], src_scc", "soffset"),
    ("gfx600", "v_div_scale_f32 v0, vcc, v1, v2, v3 clamp", "clamp"),
    ("gfx1100", "v_dual_mul_f32 v0, v4, v2 :: v_dual_add_f32 v1, v8, v3", "bank"),
    ("gfx900", "v_mov_b32_dpp v0, v1 row_shl:1 row_mask:128", "0 to 15"),
    ("gfx1250", "s_mov_b64 s[0:1], lit(exec)", "not a register"),
    ("gfx1250", "s_mov_b32 s0, lit64(later)", "symbol"),
    ("gfx1100", "v_ldexp_f16_e64 v1, v2, sext(v3)", "sext"),
    ("gfx900", "v_ldexp_f16_dpp v1, v2, sext(v3) row_shl:2", "sext"),
    ("gfx600", "v_cvt_u32_f32 v4, --v4", "minus"),
    ("gfx1030", "v_ceil_f32 v0, --1", "minus"),
    ("gfx1200", "v_dot4_f32_fp8_fp8_e64_dpp v0, v1, s0, v3 row_mirror", "VGPR"),
    ("gfx1030", "v_ceil_f32 v0, neg-(v2)", "parentheses"),
]

DECODED = [
    ("gfx1200", "010835d502070200", "v2.h"),
    ("gfx900", "f0740a7e", "v_cvt_f16_i16_e32 v5, 0.5"),
    ("gfx1150", "ff0251bf00380000", "s_cmp_lt_f16 0x3800, s2"),
    ("gfx600", "000081bf", "s_endpgm"),
    ("gfx700", "000081bf", "s_endpgm"),
]

QUIRKS = [
    ("gfx803", "667c7d8e", "null"),
    ("gfx803", "10002cdd00020000", "offset:16"),
    ("gfx803", "ff93c17d", "v[255:256]"),
    ("gfx803", "20f5fe4941002000", "0x200041, v122"),
    ("gfx90a", "8b1ff87f", "/*Invalid register"),
    ("gfx1200", "7c800fec0000c00300000000", "TH_ATOMIC_0x4"),
]


class Faults(Case):
    def test_encoded(self):
        for config, line, code in ENCODED:
            with self.subTest(line):
                (answer,) = batch.assemble(MC, config, [line])
                self.assertEqual(answer.code, bytes.fromhex(code), answer.text)

    def test_refused(self):
        for config, line, cause in REFUSED:
            with self.subTest(line):
                (answer,) = batch.assemble(MC, config, [line])
                self.assertIsNone(answer.code)
                self.assertIn(cause, answer.text)

    def test_a_narrow_literal_keeps_its_symbol(self):
        line = "s_mov_b64 s[0:1], lit(elsewhere@abs32@lo)"
        self.gfxmc("mc", HSA, "-mcpu=gfx1250", "-filetype=obj", "-o", "k.o", stdin=line + "\n")
        self.assertIn(line, self.gfxmc("dis", "k.o"))

    def test_quirks_are_for_listings_only(self):
        for config, code, text in QUIRKS:
            with self.subTest(code):
                word = bytes.fromhex(code)
                (listed,), (strict,) = (batch.disassemble(MC, config + mode, [word]) for mode in ("", ",-llvm-quirks"))
                self.assertIn(text, listed.text)
                self.assertIsNone(batch.assemble(MC, config, [listed.text])[0].code)
                self.assertNotIn(text, strict.text)
                self.write("raw", word)
                self.assertNotIn(text, self.gfxmc("dis", "raw", f"-mcpu={config}"))

    def test_decoded_text_assembles_back(self):
        for config, code, text in DECODED:
            with self.subTest(code):
                (answer,) = batch.disassemble(MC, config, [bytes.fromhex(code)])
                self.assertIn(text, answer.text)
                self.assertEqual(batch.assemble(MC, config, [answer.text])[0].code, bytes.fromhex(code))

    def test_text_output_of_a_negative_number_assembles_back(self):
        source = "s_nop -23\ns_branch -300\ns_movk_i32 s0, -300\nv_cvt_f32_bf16 v0, -300\nv_add_f16 v0, -300, v1\n"
        text = self.tool(*MC, HSA, "-mcpu=gfx1250", stdin=source)
        self.assertIn(b"s_nop 0xffe9", text)
        objects = [self.tool(*MC, HSA, "-mcpu=gfx1250", "-filetype=obj", stdin=each) for each in (source, text)]
        self.assertEqual(*objects)

    def test_count_that_overflows(self):
        self.warned("mc", HSA, "-mcpu=gfx1200", stdin="s_wait_loadcnt 64\n")
        self.gfxmc("mc", HSA, "-mcpu=gfx1200", stdin="s_wait_loadcnt 63\n")

    def test_truncated_instruction(self):
        done = self.run_program(GFXMC, "mc", HSA, "-mcpu=gfx900", "-disassemble", stdin="0xff 0x02 0x00 0x7e")
        self.assertIn(b"truncated instruction", done.stderr)

    def test_unknown_processor(self):
        self.assertIn("gfx940", self.refused("mc", HSA, "-mcpu=gfx949", "-filetype=obj", "-o", "k.o", stdin="s_nop 0"))


class RepeatedLines(Case):
    """Each source begins with enough instructions that the assembler starts to reuse lines."""

    def assemble(self, source: str) -> list[str]:
        listing = self.gfxmc("mc", HSA, "-mcpu=gfx1100", "-show-encoding", stdin="s_nop 0\n" * 3000 + source)
        return [line.split("encoding: ")[1] for line in listing.splitlines() if "encoding: " in line][3000:]

    def test_symbol_changes(self):
        codes = self.assemble("".join(f"x = {x}\ns_mov_b32 s[x], x\n" for x in (1, 2)))
        self.assertEqual(codes, ["[0x81,0x00,0x81,0xbe]", "[0x82,0x00,0x82,0xbe]"])

    def test_mode_changes(self):
        line = "v_add_f32_e64 v1, v2, v3\n"
        codes = self.assemble(line + line + ".gfxmc_mode +fill-unused-sources\n" + line)
        self.assertEqual([code[-5:-1] for code in codes], ["0x00", "0x00", "0x02"])

    def test_registers_are_counted_again(self):
        count = ".amdgcn.next_free_vgpr"
        codes = self.assemble(f"v_mov_b32 v9, 0\n.set {count}, 0\nv_mov_b32 v9, 0\ns_nop {count}\n")
        self.assertEqual(codes[-1], "[0x0a,0x00,0x80,0xbf]")

    def test_each_repetition_warns(self):
        source = "s_nop 0\n" * 3000 + "s_wait_loadcnt 64\n" * 3
        self.assertEqual(self.warned("mc", HSA, "-mcpu=gfx1200", stdin=source).count("warning: "), 3)


class ExtendedRegisters(Case):
    def test_listing_gives_full_numbers_up_to_a_branch(self):
        move = "v_mov_b32 v1, v2\n"
        source = f"{move}s_set_vgpr_msb 0x42\n{move}v_add_f64 v[2:3], v[4:5], v[6:7]\ns_cbranch_scc0 0\n{move}s_endpgm\n"
        self.gfxmc("mc", HSA, "-mcpu=gfx1250", "-filetype=obj", "-o", "k.o", stdin=source)
        lines = [line.split("//")[0].strip() for line in self.gfxmc("objdump", "-d", "k.o").splitlines() if "v_" in line]
        expected = [
            "v_mov_b32_e32 v1, v2",
            "v_mov_b32_e32 v1 /*v257*/, v2 /*v514*/",
            "v_add_f64_e32 v[2:3] /*v[258:259]*/, v[4:5] /*v[516:517]*/, v[6:7]",
            "v_mov_b32_e32 v1, v2",
        ]
        self.assertEqual(lines, expected)
