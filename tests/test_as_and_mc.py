"""The commands as and mc: their flags, their inputs and their outputs."""

import shlex

from harness import GFXMC, HSA, Case, needs

KERNEL = """
.text
.globl NAME
.p2align 8
.type NAME,@function
NAME:
  s_mov_b32 s0, k
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel NAME
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel
"""
TENSILE = (
    '-x assembler --target=amdgcn-amd-amdhsa "" -mcode-object-version=4 -c -Xclangas -target-feature '
    "-Xclangas +real-true16 -mcpu=gfx1100 -mno-wavefrontsize64"
)
MIOPEN = "-x assembler -target amdgcn--amdhsa -mcpu=gfx90a:xnack- -mcumode -Wa,-defsym,k=1 -I dir - -o"
ENDPGM = bytes.fromhex("000081bf")


def kernel(name: str, before: str = "k=1") -> str:
    return before + KERNEL.replace("NAME", name)


def is_loadable(image: bytes) -> bool:
    return image[:4] == b"\x7fELF" and image[16] == 3


class As(Case):
    def test_the_source_can_name_its_target(self):
        self.write("k.s", kernel("a", '.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"\nk=1'))
        self.gfxmc("as", "k.s", "-o", "own")
        self.gfxmc("as", "-mcpu=gfx900:xnack-", "k.s", "-o", "given")
        self.assertTrue(is_loadable(self.read("own")))
        self.assertEqual(self.read("own"), self.read("given"))
        self.assertIn("-mcpu", self.refused("as", "-", stdin="s_endpgm"))

    @needs("clang-22")
    def test_objects_equal_clangs(self):
        self.write("dir/a.inc", kernel("a", "").replace(".end_amdhsa", ".amdhsa_accum_offset 4\n.end_amdhsa"))
        for line, text in (
            (TENSILE + " - -o", kernel("a") + ".text\nv_mov_b16 v1.h, v2.l\n"),
            ("-c " + MIOPEN, '.include "a.inc"'),
        ):
            with self.subTest(line):
                self.gfxmc("as", *shlex.split(line), "ours", stdin=text)
                self.tool("clang-22", *shlex.split(line), "theirs", stdin=text)
                self.assertEqual(self.read("ours"), self.read("theirs"))

    def test_objects_and_sources_link_alike_on_any_number_of_threads(self):
        names = [f"k{i}" for i in range(12)]
        sources = [self.write(f"{name}.s", kernel(name)).name for name in names]
        self.gfxmc("as", *shlex.split(TENSILE), *sources)
        self.gfxmc(
            "as",
            "--target=amdgcn-amd-amdhsa",
            "-Xlinker",
            "--build-id=sha1",
            *(f"{name}.o" for name in names),
            "-o",
            "a.co",
        )
        self.assertTrue(is_loadable(self.read("a.co")))
        for threads in ("-j1", "-j5"):
            self.gfxmc(
                "as",
                threads,
                "-mcpu=gfx1100",
                "-mcode-object-version=4",
                "-Wl,--build-id=sha1",
                "k0.o",
                *sources[1:],
                "-o",
                "b.co",
            )
            self.assertEqual(self.read("a.co"), self.read("b.co"))

    def test_errors_come_in_the_order_of_the_inputs_and_leave_old_output(self):
        names = [self.write(f"{i}.s", "s_nop 0\n" * (9 - i) * 2000 + "junk\n").name for i in range(9)]
        self.write("out", "old")
        messages = self.refused("as", "-mcpu=gfx900", "-j4", *names, "-o", "out")
        self.assertEqual([line.split(":")[0] for line in messages.splitlines() if "error" in line], names)
        self.assertEqual(self.read("out"), b"old")

    def test_raw_code(self):
        self.gfxmc("as", "-mcpu=gfx900", "--raw", "-", "-o", "code", stdin="s_endpgm\n.data\n.long 1")
        self.assertEqual(self.read("code"), ENDPGM)
        self.assertIn(
            "'table'", self.refused("as", "-mcpu=gfx900", "--raw", "-", "-o", "x", stdin="s_mov_b32 s0, table@abs32@lo")
        )

    def test_dependency_files(self):
        self.write("my dir/a$.inc", '.incbin "blob"')
        self.write("blob", "1234")
        self.write("k.s", '.include "a$.inc"\n.include "a$.inc"')
        self.gfxmc("as", "-mcpu=gfx900", "-c", "-Imy dir", "-MD", "k.s")
        self.assertEqual(self.read("k.d"), b"k.o: k.s \\\n  my\\ dir/a$$.inc \\\n  blob\n")
        self.gfxmc("as", "-mcpu=gfx900", "-Imy dir", "-MD", "-MP", "-MF", "deps", "-MT", "goal", "k.s")
        self.assertEqual(self.read("deps"), b"goal: k.s \\\n  my\\ dir/a$$.inc \\\n  blob\nmy\\ dir/a$$.inc:\nblob:\n")

    def test_an_undefined_symbol_is_an_error(self):
        text = "v_mov_b32 v0, missing\n.data\n.quad missing, spare, _DYNAMIC\n.weak spare\n"
        messages = self.refused("as", "-mcpu=gfx900", "-", stdin=text)
        self.assertIn("<stdin>:1:15: error: undefined symbol 'missing'", messages)
        self.assertEqual(messages.count("error"), 1)
        self.write("other.s", "s_endpgm")
        messages = self.refused("as", "-mcpu=gfx900", "-", "other.s", stdin=text)
        self.assertIn("<stdin>: error: undefined symbol 'missing', used at .text+0x4", messages)

    def test_registers_outside_the_allocation_get_a_warning(self):
        text = kernel("a").replace("s_endpgm", "inner: v_mov_b32 v40, 0\ns_endpgm")
        self.assertRegex(self.warned("as", "-mcpu=gfx900", "-", stdin=text), r"<stdin>:8:\d+: warning: .*v40")
        self.gfxmc("as", "-mcpu=gfx900", "-", stdin=kernel("a") + ".text\n.globl b\nb: v_mov_b32 v40, 0")

    def test_a_kernel_ends_at_its_size(self):
        text = kernel("a").replace("s_endpgm", "s_endpgm\n.size a, .-a\n.Lcallee: v_mov_b32 v40, 0")
        self.gfxmc("as", "-mcpu=gfx900", "-", stdin=text)
        self.warned("as", "-mcpu=gfx900", "-", stdin=text.replace(".size a, .-a", ""))

    def test_mistakes_on_the_command_line(self):
        self.write("a.s", "s_endpgm")
        self.write("b/a.s", "s_endpgm")
        for arguments, words in (
            ("-c a.s b/a.s", "would both be written to 'a.o'"),
            ("a.s -o ./a.s", "would replace this input"),
            ("-x c a.s", "the only language"),
            ("-c -S a.s", "exclude"),
            ("-Wa,-defsym,k a.s", "NAME=NUMBER"),
            ("-mcode-object-version=3 a.s", "4, 5 or 6"),
            ("--target=x86_64-linux a.s", "not for amdgcn"),
            ("absent.s", "cannot read"),
            ("a.s -o /dev/full", "No space"),
        ):
            with self.subTest(arguments):
                self.assertIn(words, self.refused("as", "-mcpu=gfx900", *arguments.split()))


class Mc(Case):
    def test_encodings(self):
        text = self.gfxmc("mc", "-arch=amdgcn", "--mcpu", "gfx900", "-show-encoding", stdin="a: S_ENDPGM\ns_branch a")
        self.assertEqual(
            text.splitlines(),
            [
                "a:",
                "\ts_endpgm                                ; encoding: [0x00,0x00,0x81,0xbf]",
                "\ts_branch a                              ; encoding: [A,A,0x82,0xbf]",
                " " * 40 + ";   fixup A - offset: 0, value: a, kind: fixup_si_sopp_br",
            ],
        )

    def test_disassembly(self):
        flags = ("mc", "-mcpu=gfx900", "-disassemble")
        self.assertEqual(self.gfxmc(*flags, stdin="0 0 129 0xbf # one\r\n[0x00,0b0,0201,\n0xBF]"), "\ts_endpgm\n" * 2)
        self.assertEqual(self.gfxmc(*flags, "--hex", stdin="0000 81bf"), "\ts_endpgm\n")
        self.assertIn("<stdin>:2:3: warning", self.warned(*flags, stdin="0 0 129 191\n  255 255 255 255 0 0 129 191"))
        for text, message in (
            ("0xff 0x02 0x00 0x7e", "1:1: error: truncated instruction"),
            ("[0 0 129] [191]", "1:2: error: truncated instruction"),
            ("[0 0 129 191 255 255 255 255]", "1:14: error"),
            ("0 0 256", "1:5: error: expected a byte"),
            ("[0 0 129 191", "not closed"),
        ):
            with self.subTest(text):
                self.assertIn(message, self.refused(*flags, stdin=text))

    def test_an_unknown_processor_makes_no_object(self):
        self.assertIn("did you mean", self.refused("mc", HSA, "-mcpu=gfx949", "-filetype=obj", "-o", "a.o"))

    def test_gcc_gets_the_code_object_version_of_its_libraries(self):
        flags = (GFXMC, "mc", HSA, "-mcpu=gfx906", "-filetype=obj")
        fourth = self.tool(*flags, "--amdhsa-code-object-version=4")
        self.assertEqual(self.tool("env", "COLLECT_GCC=gcc", *flags), fourth)
        self.assertNotEqual(self.tool(*flags), fourth)
        self.assertEqual(
            self.tool("env", "COLLECT_GCC=gcc", *flags, "--amdhsa-code-object-version=6"), self.tool(*flags)
        )

    def test_links_choose_the_command(self):
        self.write("x.s", "s_endpgm")
        flags = ("-triple=amdgcn--amdhsa", "-mcpu=gfx906", "-mattr=-xnack", "-filetype=obj", "x.s", "-o")
        self.gfxmc("mc", *flags, "wanted")
        for name in ("as", "amdgcn-amdhsa-as", "llvm-mc", "gfxmc-mc", "gfxmc-as"):
            with self.subTest(name):
                (self.folder / name).symlink_to(GFXMC)
                self.tool(self.folder / name, *flags, "got")
                self.assertEqual(self.read("got"), self.read("wanted"))
