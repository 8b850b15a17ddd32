"""The assembly language: objects equal LLVM's, and mistakes get located messages."""

import hashlib
import os
import random
import struct
import unittest.mock

from harness import GFXMC, HSA, Case, needs
from programs import ACCEPTED, REFUSED, source

TARGET = (HSA, "-mcpu=gfx900")
OBJECT = (*TARGET, "-filetype=obj", "-o", "-")


class Language(Case):
    def assemble(self, text: str | bytes, *flags: str) -> bytes:
        return self.tool(GFXMC, "mc", *OBJECT, *flags, stdin=text)

    def code(self, program: str) -> bytes:
        return self.tool(GFXMC, "as", "-mcpu=gfx900", "--raw", "-", "-o", "-", stdin=source(program))

    def errors(self, *arguments: str, stdin: str | bytes = b"") -> list[str]:
        messages = self.refused("mc", *TARGET, "-filetype=obj", "-o", "out.o", *arguments, stdin=stdin)
        return [line for line in messages.splitlines() if ": error: " in line or ": note: " in line]


class Objects(Language):
    @needs("llvm-mc-22")
    def test_objects_equal_llvms(self):
        for name, program in ACCEPTED.items():
            with self.subTest(name):
                self.assertEqual(
                    self.assemble(source(program)), self.tool("llvm-mc-22", *OBJECT, stdin=source(program))
                )

    @needs("llvm-mc-22")
    def test_addends_stay_in_place_outside_hsa(self):
        for name in (
            "data_relocations",
            "specifiers",
            "literals",
            "literal_globals",
            "branches",
            "aliases",
            "reloc",
            "frames",
            "lines_5",
        ):
            with self.subTest(name):
                flags, text = ("-triple=amdgcn--amdpal", *OBJECT[1:]), source(ACCEPTED[name])
                self.assertEqual(
                    self.tool(GFXMC, "mc", *flags, stdin=text), self.tool("llvm-mc-22", *flags, stdin=text)
                )

    @needs("llvm-mc-22")
    def test_branches_avoid_the_distance_that_gfx1010_gets_wrong(self):
        generator = random.Random(1)
        lines = [".globl l0"]
        for i in range(4000):
            target = min(3999, max(0, i + generator.choice((-64, 1, 55, 58, 60, 61, 62, 63, 64))))
            lines.append(
                f"l{i}: "
                + generator.choice(
                    (
                        "s_nop 0",
                        "s_nop 1",
                        f"s_branch l{target}",
                        f"s_cbranch_scc0 l{target}",
                        f"s_call_b64 s[0:1], l{target}",
                    )
                )
            )
            lines += [".p2align 4"] * (i % 97 == 0)
        flags, text = (HSA, "-mcpu=gfx1010", *OBJECT[2:]), "\n".join(lines)
        self.assertEqual(self.tool(GFXMC, "mc", *flags, stdin=text), self.tool("llvm-mc-22", *flags, stdin=text))

    def test_text_assembles_to_the_same_object(self):
        for name, program in ACCEPTED.items():
            with self.subTest(name):
                text = self.tool(GFXMC, "mc", *TARGET, "-show-encoding", stdin=source(program))
                self.assertNotRegex(text, rb"\.(macro|if|rept|irp)")
                self.assertEqual(self.assemble(text), self.assemble(source(program)))

    @needs("llvm-mc-22")
    def test_more_sections_than_a_symbol_can_number(self):
        text = source(".rept 65400 | .section s\\+ | .endr | last: .long last")
        theirs = self.tool("llvm-mc-22", *OBJECT, stdin=text)
        self.assertEqual(hashlib.md5(self.assemble(text)).digest(), hashlib.md5(theirs).digest())

    @needs("llvm-mc-22")
    def test_source_is_described_as_llvm_does(self):
        one = (
            "a: s_nop 0 | .macro m | s_nop 1 | s_nop 2 | .endm | _b: | m | .Lc: .long 0 | .data | d: | .text | s_endpgm"
        )
        self.write("src/one.s", source(one))
        self.write("two.s", source(one + ' | .section x,"ax" | e: s_endpgm | .section y,"ax" | .long 0'))
        self.write("own.s", source('.file 1 "a.c" | .loc 1 7 | f: s_endpgm'))
        with unittest.mock.patch.dict(os.environ, DEBUG_PRODUCER="test"):
            for path in ("src/one.s", self.folder / "two.s", "own.s"):
                for version in range(2, 6):
                    with self.subTest(path=path, version=version):
                        flags = (*OBJECT, "-g", f"-dwarf-version={version}", path)
                        self.assertEqual(self.tool(GFXMC, "mc", *flags), self.tool("llvm-mc-22", *flags))

    def test_text_keeps_the_lines_that_g_finds(self):
        self.write('a"b/k.s', "\ns_endpgm\n")
        text = self.gfxmc("mc", *TARGET, "-g", 'a"b/k.s')
        self.assertEqual(text, '\t.file\t1 "a\\042b" "k.s"\n\t.loc\t1 2\n\ts_endpgm\n')

    @needs("llvm-dwarfdump-22")
    def test_included_lines_name_their_own_file(self):
        self.write("inner.s", "\n\n\ns_endpgm\n")
        self.write("out.o", self.assemble('s_nop 0\n.include "inner.s"\n', "-g"))
        table = self.tool("llvm-dwarfdump-22", "--debug-line", "out.o").decode()
        self.assertRegex(table, r'file_names\[  2\]:\s+name: "inner.s"')
        self.assertRegex(table, r"0x0+4 +4 +0 +2 ")


class Values(Language):
    def test_expressions(self):
        self.assertEqual(
            self.code(".long 1==1, 1+2<<3, 7/-2, 1|6&4, max(2,x) | x=9"), struct.pack("<5i", -1, 17, -3, 4, 9)
        )

    def test_a_symbol_has_the_value_that_it_holds_at_each_use(self):
        self.assertEqual(self.code(".byte x | x=1 | .byte x | x=x+1 | .byte x"), bytes([1, 1, 2]))

    def test_blanks_part_arguments_unless_an_operator_is_near(self):
        self.assertEqual(
            self.code(".macro m a b=9 | .byte \\a,\\b | .endm | m 1 2 | m 3 -2 | m 1 + 2"), bytes([1, 2, 1, 9, 3, 9])
        )

    def test_predefined_symbols_follow_the_instructions(self):
        counts = ".byte .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr"
        program = f".byte .amdgcn.gfx_generation_number | v_mov_b32 v7, s2 | f: {counts} | .amdgcn.next_free_vgpr=0 | v_mov_b32 v1, 0 | {counts}"
        code = self.code(program)
        self.assertEqual((code[0], code[5:7], code[11:]), (9, bytes([8, 3]), bytes([2, 3])))

    def test_code_that_is_not_aligned_gets_zeros_and_then_nops(self):
        self.assertEqual(self.code(".byte 1 | .p2align 3"), bytes.fromhex("01000000 000080bf"))

    def test_a_literal_whose_symbol_becomes_a_number_later(self):
        code = self.code("s_mov_b32 s0, x+1 | s_mov_b32 s0, x@abs32@hi | x=0x500000100")
        self.assertEqual(struct.unpack("<4I", code)[1::2], (0x101, 5))

    def test_includes(self):
        self.write("lib/a.inc", '.include "b.inc"\n.byte 2\n')
        self.write("lib/b.inc", ".byte 1")
        self.write("blob", b"\0\1\2\3\4")
        self.assertEqual(
            self.code('.include "lib/a.inc" | .incbin "blob", 3 | .incbin "blob",,2'), bytes([1, 2, 3, 4, 0, 1])
        )
        self.assertIn(".byte\t0x03,0x04\n", self.gfxmc("mc", *TARGET, stdin='.incbin "blob", 3'))

    def test_text_keeps_an_encoding_that_llvms_spelling_loses(self):
        self.assertEqual(self.gfxmc("mc", *TARGET, stdin="v_nop_e64"), "\tv_nop_e64\n")

    def test_print_and_warning(self):
        self.assertEqual(self.gfxmc("mc", *TARGET, "-filetype=null", stdin='.print "hello"'), "hello\n")
        self.assertIn("<stdin>:1:1: warning: careful", self.warned("mc", *TARGET, stdin='.warning "careful"'))
        self.gfxmc("mc", *TARGET, "--no-warn", stdin=".warning")
        self.refused("mc", *TARGET, "--fatal-warnings", stdin=".warning")


class Mistakes(Language):
    def test_each_is_located_and_explained(self):
        for program, line, words in REFUSED:
            with self.subTest(program):
                first = self.errors(stdin=source(program))[0]
                self.assertRegex(first, rf"^<stdin>:{line}:\d+: " if line else "^<stdin>: ")
                self.assertIn(words, first)

    def test_assembly_goes_on_after_an_error(self):
        found = self.errors(stdin=source("v_nothing | s_nop 0 | .long ( | s_mov_b32 s0, (1 | .if u | .endif | .bite"))
        self.assertEqual([line.split(":")[1] for line in found], ["1", "3", "4", "5", "7"])

    def test_a_preprocessors_line_markers_are_followed(self):
        found = self.errors(stdin=source('junk | # 7 "a.S" | junk | # 1 "b.h" 1 | s_nop 0 | junk | # 9 "a.S" 2 | junk'))
        self.assertEqual([line.split(":1: ")[0] for line in found], ["<stdin>:1", "a.S:7", "b.h:2", "a.S:9"])

    def test_the_chain_of_calls_is_shown(self):
        self.write(
            "lib.inc",
            source(
                ".macro inner x |   s_nop 0 |   .long \\x | .endm | .macro outer x | .rept 1 |  inner \\x | .endr | .endm"
            ),
        )
        self.write("main.s", source('.include "lib.inc" | .include "body.inc"'))
        for argument in ("1+", ".Lmissing"):  # one is found at once, the other at the end
            self.write("body.inc", source(f"s_nop 0 | outer {argument}"))
            first, *notes = self.errors("main.s")
            self.assertRegex(first, r"^lib.inc:3:\d+: error")
            self.assertEqual(
                notes,
                [
                    "lib.inc:7:2: note: in macro 'inner', called here",
                    "lib.inc:6:1: note: in this repetition",
                    "body.inc:2:1: note: in macro 'outer', called here",
                    "main.s:2:1: note: in the file included here",
                ],
            )


class SavedFiles(Language):
    PROGRAM = source(
        '.macro m a | s_mov_b32 s0, \\a ; comment | .endm | k: m 7 | .if 0 | junk | .endif | .rept 2 | s_nop 0 | .endr | .ascii "x"'
    )

    def test_the_same_object_comes_from_each_way_of_saving(self):
        clean = self.PROGRAM.encode()
        variants = {
            "CRLF": clean.replace(b"\n", b"\r\n"),
            "CR": clean.replace(b"\n", b"\r"),
            "byte-order mark": b"\xef\xbb\xbf" + clean,
            "no final newline": clean[:-1],
            "bytes in a comment": clean.replace(b"comment", bytes(b for b in range(256) if b not in b"\r\n")),
            "bytes in a block comment": b"/*" + bytes(range(256)) + b"*/" + clean,
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(self.assemble(text), self.assemble(clean))

    def test_the_cause_is_named(self):
        for text, cause in (
            (self.PROGRAM.encode("utf-16"), "UTF-16"),
            (self.PROGRAM.encode("utf-16-be"), "UTF-16"),
            ("s_mov_b32\u00a0s0, 1", "1:10: error: U+00A0 is a no-break space"),
            (b"\xa0 s_nop 0", "no-break space"),
            (".long \u22121", "typographic dash"),
            (".ascii \u201ca\u201d", "typographic quote"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.errors(stdin=text)[0])


class Limits(Language):
    def test_a_long_chain_on_labels_can_be_used_at_each_link(self):
        program = "a: .byte 0 | x=.-a | .rept 100000 | x=x+1 | .if x | .endif | .long 1f-a | 1: | .endr | .long x"
        self.assertEqual(self.code(program)[-8:], struct.pack("<2I", 400001, 100001))

    def test_long_chains_and_lines(self):
        count = 200000
        backward = "".join(f".Ls{i + 1}=.Ls{i}+1\n" for i in range(count))
        forward = "".join(f".Lt{i}=.Lt{i + 1}+1\n" for i in range(count))
        program = f"{backward}{forward}.long .Ls{count}, .Lt0, 0{'+1' * count} | .Ls0=0 | .Lt{count}=0"
        self.assertEqual(self.code(program), struct.pack("<3I", count, count, count))
