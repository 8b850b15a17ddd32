"""gfxmc dis: source that assembles back to the same code object, and stays right after an edit."""

import random
import re
import struct

import elf
from harness import GFXMC, Case, needs

KEPT = (".text", ".rodata", ".data", ".note", ".got", ".eh_frame")
GENERATIONS = ("gfx700", "gfx803", "gfx906", "gfx90a", "gfx942", "gfx1010", "gfx1100", "gfx1201", "gfx1250")


def target(processor: str) -> str:
    return f'.amdgcn_target "amdgcn-amd-amdhsa--{processor}"\n'


def kernel(name: str, code: str, processor: str, more: str = "") -> str:
    more += ".amdhsa_accum_offset 8\n" if processor in ("gfx90a", "gfx942") else ""
    return f""".text
.globl {name}
.type {name}, @function
.p2align 8
{name}:
{code}
s_endpgm
.size {name}, .-{name}
.rodata
.p2align 6
.amdhsa_kernel {name}
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 16
{more}.end_amdhsa_kernel
"""


def address_of(symbol: str, kind: str, processor: str) -> str:
    if processor == "gfx1250":
        return f"s_get_pc_i64 s[4:5]\ns_add_nc_u64 s[4:5], s[4:5], {symbol}@{'rel64' if kind == 'rel32' else 'gotpcrel'}+4\n"
    return f"s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, {symbol}@{kind}@lo+4\ns_addc_u32 s5, s5, {symbol}@{kind}@hi+12\n"


def program(processor: str, gap: str = "") -> str:
    """Every kind of reference. Each `s_nop 3` is followed by `gap`."""
    code = f"""s_nop 3
.Ltop:
s_cbranch_scc1 .Lout
{address_of("helper", "rel32", processor)}s_nop 3
{address_of(".Ltable", "rel32", processor)}{address_of("counter", "gotpcrel32", processor)}
{address_of("elsewhere", "gotpcrel32", processor)}{address_of("zeros", "rel32", processor)}
s_getpc_b64 s[6:7]
.Lafter:
s_nop 3
s_add_u32 s6, s6, (.Ltop-.Lafter)&0xffffffff
s_nop 3
s_addc_u32 s7, s7, (.Ltop-.Lafter)>>32
s_getpc_b64 s[8:9]
s_add_i32 s10, .Lout, 4
s_nop 3
s_add_u32 s8, s8, s10
s_addc_u32 s9, s9, 0
s_getpc_b64 s[8:9]
s_add_i32 s10, .Ltop, 4
s_abs_i32 s10, s10
s_sub_u32 s8, s8, s10
s_subb_u32 s9, s9, 0
{"s_add_pc_i64 .Lout-.Lnext" if processor == "gfx1250" else ""}
.Lnext:
s_nop 3
s_branch .Ltop
.Lout:"""
    text = target(processor) + kernel("first", code, processor)
    text += (
        ".text\n.type helper, @function\nhelper:\ns_nop 3\n.Linside:\ns_setpc_b64 s[12:13]\n.size helper, .-helper\n"
    )
    text += kernel("second", "s_nop 3", processor)
    text += """.rodata
.asciz "some \\"text\\"\\n"
.Ltable: .long 1, 2, 3
.data
.p2align 3
.globl counter
.type counter, @object
counter: .quad 7, .Linside, second, elsewhere+8, .Ltable+4
.size counter, 40
.bss
zeros: .zero 100
.section .gfxmc.imports, "e"
"""
    return text.replace("s_nop 3\n", "s_nop 3\n" + gap)


def content(raw: bytes) -> dict[str, object]:
    found: dict[str, object] = {
        s.name: (s.address, hash(s.data)) for s in elf.sections(raw) if s.name in KEPT and s.data
    }
    found["header"] = raw[7:9] + raw[48:52]
    if any(s.name == ".dynsym" for s in elf.sections(raw)):
        table = elf.symbols(raw, ".dynsym")
        found["symbols"] = sorted((s.name, s.info, s.other, s.value, s.size) for s in table)
        entries = [s.data for s in elf.sections(raw) if s.name == ".rela.dyn"]
        found["relocations"] = sorted(
            (offset, kind, table[index - 1].name if index else "", addend)
            for data in entries
            for offset, kind, index, addend in struct.iter_unpack("<QIIq", data)
        )
    return found


class Disassembling(Case):
    def build(self, source: str, name: str = "a.co", *flags: str) -> bytes:
        self.gfxmc("as", "-", "-o", name, *flags, stdin=source)
        return self.read(name)

    def round_trip(self, source: str, *flags: str) -> str:
        want = content(self.build(source, "a.co", *flags))
        text = self.gfxmc("dis", "a.co")
        self.assertEqual(content(self.build(text, "b.co", *[flag for flag in flags if flag == "-c"])), want)
        return text


class RoundTrips(Disassembling):
    def test_code_objects(self) -> None:
        for processor in GENERATIONS:
            text = self.round_trip(program(processor))
            self.assertNotIn(".long", text.split(".section")[0])
            self.assertNotIn("plain number", text)
            self.assertEqual(text.count(".end_amdhsa_kernel"), 2)

    def test_an_edit_moves_every_reference(self) -> None:
        for processor in GENERATIONS:
            gap = "s_nop 1\n" * 300
            want = content(self.build(program(processor, gap)))
            for flags in ((), ("-c",)):
                self.build(program(processor), "a.co", *flags)
                edited = self.gfxmc("dis", "a.co").replace("\ts_nop 3\n", "\ts_nop 3\n" + gap)
                self.assertEqual(content(self.build(edited)), want, (processor, flags))

    def test_an_instruction_may_follow_the_read_of_the_pc(self) -> None:
        self.build(
            target("gfx900") + kernel("k", address_of("table", "rel32", "gfx900"), "gfx900") + "table: .long 5\n"
        )
        raw = self.build(re.sub(r"(s_getpc_b64.*\n)", r"\1s_nop 0\n", self.gfxmc("dis", "a.co")))
        low, high = struct.unpack_from("<12xI4xi", elf.section(raw, ".text").data)
        self.assertEqual(elf.symbol(raw, "k").value + 4 + (high << 32 | low), elf.symbol(raw, "table").value)

    def test_an_address_that_is_not_understood_is_pointed_out(self) -> None:
        text = self.round_trip(target("gfx900") + kernel("k", "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 8", "gfx900"))
        self.assertRegex(text, r"plain number.*\n\ts_getpc_b64")

    def test_an_address_outside_every_section_stays_an_address(self) -> None:
        self.round_trip(target("gfx900") + "s_endpgm\n.data\ntable: .quad table-100, table+100\n")

    def test_a_relocation_for_half_of_a_literal(self) -> None:
        code = "s_mov_b64 s[0:1], 0x700000000\n.reloc .-8, R_AMDGPU_GOTPCREL, outside\n"
        self.round_trip(target("gfx1250") + code, "-c")

    def test_contents_that_are_left_out_get_a_warning(self) -> None:
        for attributes in ('"a", @0x1234', '"0x802", @progbits'):
            self.build(target("gfx900") + f".section odd, {attributes}\n.long 1\n", "a.o", "-c")
            self.assertIn("section 'odd' is left out", self.warned("dis", "a.o"))

    def test_objects_keep_their_sections_and_relocations(self) -> None:
        source = (
            target("gfx900")
            + """s_mov_b32 s0, shared@abs32@lo
s_branch f
s_mov_b32 s1, outside+3
.reloc .-8, R_AMDGPU_NONE, outside
.amdgpu_lds shared, 64, 16
.comm common, 8, 8
.weak maybe
.section .text.f, "axG", @progbits, f, comdat
f: s_mov_b32 s0, 0x1234
patch = .-4
.long 0xbe8000ff, maybe
.section .strings, "aMS", @progbits, 1
.asciz "merged text"
.section .strings, "a", @progbits, unique, 1
.long f-., maybe@abs32@hi
"""
        )

        def summary(raw: bytes) -> object:
            tables = elf.sections(raw)
            names = ["", *(symbol.name for symbol in elf.symbols(raw))]
            relocations = {
                (tables[s.info].name, offset, kind, names[index], addend)
                for s in tables
                if s.kind == 4
                for offset, kind, index, addend in struct.iter_unpack("<QIIq", s.data)
            }
            symbols = {(s.name, s.info, s.value, s.size) for s in elf.symbols(raw) if s.name}
            return sorted((s.name, s.flags, s.data) for s in tables if s.kind == 1), relocations, symbols

        want = summary(self.build(source, "a.o", "-c"))
        self.assertEqual(summary(self.build(self.gfxmc("dis", "a.o"), "b.o", "-c")), want)

    def test_unwinding_tables_and_stripped_files(self) -> None:
        source = (
            target("gfx900")
            + ".cfi_sections .eh_frame\n"
            + kernel("k", ".cfi_startproc\ns_nop 3\n.cfi_endproc", "gfx900")
        )
        self.assertIn(".long k-.", self.round_trip(source))
        self.round_trip(program("gfx942"), "-Wl,--strip-all")
        self.round_trip(program("gfx942"), "-Wl,--build-id=sha1")

    def test_each_kernel_has_its_own_wave_size(self) -> None:
        wide = kernel("wide", "v_cmp_lt_f32_e32 vcc, v1, v2", "gfx1100", ".amdhsa_wavefront_size32 0\n")
        narrow = kernel("narrow", "v_cmp_lt_f32_e32 vcc_lo, v1, v2", "gfx1100")
        text = self.round_trip(
            f"{target('gfx1100')}.gfxmc_mode +wavefrontsize64\n{wide}.gfxmc_mode +wavefrontsize32\n{narrow}"
        )
        self.assertRegex(text, r"wide:\n\tv_cmp_lt_f32_e32 vcc, (.|\n)*narrow:\n\tv_cmp_lt_f32_e32 vcc_lo, ")

    def test_both_fillings_of_unused_sources_read_plainly(self) -> None:
        for word in ("0x00020702", "0x02020702"):
            text = self.round_trip(target("gfx1100") + kernel("k", f".long 0xd5030001, {word}", "gfx1100"))
            self.assertIn("\tv_add_f32_e64 v1, v2, v3\n", text)

    def test_high_halves_turn_true16_on(self) -> None:
        code = ".fill 2000, 4, 0xbf800001\n.long 0xd5350801, 0x00020702\nv_add_f16_e32 v1, v2, v3"
        text = self.round_trip(target("gfx1200") + kernel("k", code, "gfx1200"))
        self.assertRegex(text, r"v_mul_f16_e64 v1.l, v2.h, v3.l( op_sel:\S+)?\n\tv_add_f16_e32 v1.l, v2.l, v3.l\n")

    def test_other_systems_and_versions(self) -> None:
        pal = ".amdgpu_pal_metadata\namdpal.pipelines: [{.registers: {0x2c0a: 1}}]\n.end_amdgpu_pal_metadata\n"
        self.assertIn(
            "0x2c0a: 1", self.round_trip('.amdgcn_target "amdgcn-amd-amdpal--gfx1030"\ns_endpgm\n' + pal, "-c")
        )
        mesa = ".amdgpu_hsa_kernel k\n.globl k\nk:\n.amd_kernel_code_t\n.end_amd_kernel_code_t\ns_endpgm\n"
        for header in ("", ".gfxmc_elf_header 64, 0, 0x2c\n"):
            self.assertIn("s_endpgm", self.round_trip('.amdgcn_target "amdgcn-mesa-mesa3d--gfx900"\n' + header + mesa))
        self.assertIn(".amdhsa_kernel first", self.round_trip(program("gfx906") + ".gfxmc_elf_header 64, 1, 0x12f\n"))

    def test_no_name_breaks_out_of_its_place(self) -> None:
        names = ['a"b', "x\n.error", "semi;colon", "back\\slash", "v1", "vcc", "s_nop", ".text", ".", ".L1500", "1f"]
        names += ["a@b", "\x1b[2J", "caf\u00e9", "x$0a.error", ".amdgcn.next_free_vgpr", "/*", "max", "a b", "lit"]
        source = target("gfx900")
        for i, name in enumerate(names):
            source += kernel(
                f"k{i}", f"s_branch .L{i}\n.L{i}:\n" + address_of(f"k{i}", "gotpcrel32", "gfx900"), "gfx900"
            )
            for suffix in ("", ".kd"):
                escaped = "".join(f"\\{byte:03o}" for byte in (name + suffix).encode())
                source += f'.gfxmc_symbol_name k{i}{suffix}, "{escaped}"\n'
        self.assertNotIn("\x1b", self.round_trip(source))

    def test_local_symbols_may_share_a_name(self) -> None:
        for name in "ab":
            self.build(
                target("gfx900") + kernel(name, "loop: s_branch loop\nv0: s_branch (v0)", "gfx900"), f"{name}.o", "-c"
            )
        self.gfxmc("link", "-shared", "a.o", "b.o", "-o", "a.co")
        text = self.gfxmc("dis", "a.co")
        self.assertIn("s_branch loop.2", text)
        self.assertEqual(content(self.build(text, "b.co")), content(self.read("a.co")))

    def test_random_words_lose_no_bit(self) -> None:
        chance = random.Random(6)
        for processor in ("gfx600", *GENERATIONS, "gfx950"):
            code = chance.randbytes(40003)
            self.write("raw", code)
            text = self.gfxmc("dis", "raw", f"-mcpu={processor}")
            self.tool(GFXMC, "as", "--raw", "-", "-o", "again", stdin=text)
            self.assertEqual(self.read("again"), code, processor)

    def test_damaged_files_never_crash(self) -> None:
        chance = random.Random(7)
        for flags in ((), ("-c",)):
            sound = self.build(program("gfx1100"), "a.co", *flags)
            for _ in range(200):
                raw = bytearray(sound)
                for _ in range(chance.randrange(1, 12)):
                    raw[chance.randrange(len(raw))] = chance.choice((0, 1, 255, 128, chance.randrange(256)))
                done = self.run_program(GFXMC, "dis", *chance.choice(((), ("-k", "first"))), stdin=bytes(raw))
                self.assertEqual(done.returncode, int(b"error: " in done.stderr), done.stderr)
                self.assertNotIn(b"Sanitizer", done.stderr)

    @needs("llvm-mc-22", "ld.lld-22")
    def test_llvm_assembles_portable_source(self) -> None:
        odd = ".gfxmc_mode +wavefrontsize64\nv_cmp_lt_f32_e32 vcc, v1, v2\n.long 0xd5030001, 0x02020702"
        odd = kernel("odd", odd, "gfx1100", ".gfxmc_bits 393:390, 2\n")
        for processor in GENERATIONS:
            want = content(self.build(program(processor) + (odd if processor == "gfx1100" else "")))
            text = self.gfxmc("dis", "--portable", "a.co")
            command = re.search(r"For LLVM: llvm-mc (.*)", text)[1].split()
            self.tool("llvm-mc-22", *command, "-o", "b.o", stdin=text)
            self.tool("ld.lld-22", "-shared", "b.o", "-o", "b.co")
            self.assertEqual(content(self.read("b.co")), want, processor)
            self.assertEqual(content(self.build(text)), want, processor)


class Choices(Disassembling):
    def test_a_kernel_comes_with_what_it_uses(self) -> None:
        self.build(program("gfx942") + kernel("_Z5thirdPf", "", "gfx942"))
        for pattern, want in (
            ("sec*", {"second"}),
            ("third", {"_Z5thirdPf"}),
            ("first", {"first", "second", "helper", "counter"}),
        ):
            raw = self.build(self.gfxmc("dis", "a.co", "--kernel", pattern), "b.co")
            self.assertEqual({s.name for s in elf.symbols(raw) if s.size and not s.name.endswith(".kd")}, want)
        self.assertIn("no kernel or function matches 'none'", self.refused("dis", "a.co", "-k", "none"))

    def test_one_of_several_code_objects(self) -> None:
        members = [self.build(program(processor), "a.o", "-c") for processor in ("gfx900", "gfx1100", "gfx1100")]
        archive = b"!<arch>\n" + b"".join(f"{f'm{i}.o/':48}{len(m):<10}`\n".encode() + m for i, m in enumerate(members))
        self.write("all.a", archive)
        for flags, want in (((), "012"), (("-mcpu=gfx1100",), "12"), (("-mcpu=gfx1100", "--object=2"), "2")):
            self.assertEqual("".join(re.findall(r"all\.a\(m(\d)", self.gfxmc("dis", "all.a", *flags))), want)
        self.assertIn("the last is 3", self.refused("dis", "all.a", "--object=4"))

    def test_threads_do_not_change_the_output(self) -> None:
        code = ".rept 3000\n1: v_add_f32_e64 v1, v2, v3\ns_cbranch_scc0 1b\n.endr"
        self.build(target("gfx900") + "".join(kernel(f"k{i}", code, "gfx900") for i in range(20)))
        self.assertEqual(self.gfxmc("dis", "a.co", "-j1"), self.gfxmc("dis", "a.co", "-j4"))

    def test_many_sections(self) -> None:
        one = '.section .text.f\\+, "ax", @progbits\nf\\+: s_mov_b32 s0, outside@abs32@lo'
        self.build(f"{target('gfx900')}.rept 40000\n{one}\n.endr\n", "a.o", "-c")
        self.assertEqual(self.gfxmc("dis", "a.o").count("outside@abs32@lo"), 40000)

    def test_addresses_bytes_and_colour_are_only_decoration(self) -> None:
        want = content(self.build(program("gfx900")))
        text = self.gfxmc("dis", "a.co", "--addresses", "--bytes")
        self.assertRegex(text, rf"s_nop 3 +; {elf.symbol(self.read('a.co'), 'first').value:08x}: BF800003\n")
        coloured = self.gfxmc("dis", "a.co", "-ab", "--color")
        self.assertIn("\x1b[1ms_nop\x1b[0m", coloured)
        self.assertEqual(re.sub(r"\x1b\[\d+m", "", coloured), text)
        self.assertEqual(content(self.build(text)), want)

    def test_hexadecimal_as_people_paste_it(self) -> None:
        for text in (
            "0x00 0x00 0x81 0xbf",
            "[0x00,0x00,0x81,0xbf]",
            "BF810000\r\n",
            "\ufeff0xbf810000 # caf\u00e9",
            b"\0\0\x81\xbf",
        ):
            self.assertTrue(self.gfxmc("dis", "-mcpu=gfx600", stdin=text).endswith("\t.text\n\ts_endpgm\n"), text)
        self.assertIn("truncated instruction", self.gfxmc("dis", "-mcpu=gfx900", stdin="ff 02 00 7e"))
        self.assertIn("<stdin>:1:4: error", self.refused("dis", "-mcpu=gfx900", stdin="00 zz"))
        self.assertIn("name the processor with -mcpu", self.refused("dis", stdin="BF810000"))
