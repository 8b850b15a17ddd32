"""Past each limit, the command gives a clear error in bounded memory. test_budgets.c has more kinds of source."""

import resource
import struct
import zlib

import elf
from containers import IS_SANITIZED, BinaryCase, bundle, compressed, kernel
from harness import GFXMC
from programs import source
from test_metadata import note_source

LOAD = "global_load_dword v1, v[2:3], off"


def with_sections(raw: bytes, change) -> bytes:
    """`change` edits the list of section headers, each a list of its fields."""
    (table,), (count,) = struct.unpack_from("<Q", raw, 40), struct.unpack_from("<H", raw, 60)
    rows = [list(struct.unpack_from("<IIQQQQIIQQ", raw, table + 64 * i)) for i in range(count)]
    change(rows)
    head = raw[:60] + struct.pack("<H", len(rows)) + raw[62:table]
    return head + b"".join(struct.pack("<IIQQQQIIQQ", *row) for row in rows)


def with_field(raw: bytes, section: str, field: str, value: int) -> bytes:
    index = [found.name for found in elf.sections(raw)].index(section)
    return with_sections(raw, lambda rows: rows[index].__setitem__({"size": 5, "alignment": 8}[field], value))


class Bounded(BinaryCase):
    def tearDown(self) -> None:
        if not IS_SANITIZED:
            self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 1 << 20)

    def last_error(self, *arguments: object, stdin: str | bytes = b"") -> str:
        return [line for line in self.refused(*arguments, stdin=stdin).splitlines() if ": error: " in line][-1]


class Source(Bounded):
    def each_is_refused(self, *cases: tuple[str, str]) -> None:
        for program, words in cases:
            with self.subTest(program[:60]):
                self.write("self.s", source(program))
                found = self.last_error("as", "-mcpu=gfx900", "self.s", "-o", "out")
                self.assertRegex(found, rf"^self\.s:\d+:\d+: error: .*{words}")

    def test_depth(self) -> None:
        self.each_is_refused(
            (".macro m | m | .endm | m", "nested more than 1000"),
            ('.include "self.s"', "nested more than 1000"),
            (".long " + "(" * 100000, "nested more than 500"),
            ("a=b+1 | b=a+1 | .long a", "in terms of itself"),
        )

    def test_size(self) -> None:
        with (self.folder / "sparse").open("wb") as file:
            file.truncate(3 << 30)
        self.each_is_refused(
            *((f"{name} 1<<40", "the limit is 64 GiB") for name in (".fill", ".space", ".zero", ".org", ".ds", ".comm a,")),
            (".bss | .space 1<<36 | .space 1<<36", "the limit is 64 GiB"),
            *((f"{name} 1<<32", "the limit is 512 MiB") for name in (".fill", ".space", ".org")),
            (".p2align 31", "the limit is 512 MiB"),
            (".rept 9 | .section a\\+ | .balign 1<<28 | .endr", "the limit is 512 MiB"),
            (".p2align 32", "from 0 to 31"),
            ('.incbin "sparse", 0, 1<<30', "the limit is 512 MiB"),
            ('.incbin "sparse"', "the limit is 2 GiB"),
            ('.file 4000000000 "a"', "from 0 to 1048576"),
            ('.file 100000 "a"', "has given the number 1,"),
        )

    def test_work(self) -> None:
        """Each would run for hours, or fill the memory, if its work were not counted."""
        if IS_SANITIZED:
            self.skipTest("spending the whole budget is slow under a sanitizer")
        parameters = " ".join(f"p{i}" for i in range(100000))
        yaml = '.macro m a n | .if \\n | m "\\a\\a" \\n-1 | .else | .amdgpu_metadata | [\\a] | .end_amdgpu_metadata'
        self.each_is_refused(
            (".rept 1000000000 | .rept 1000000000 | .endr | .endr", "too much work"),
            (f".macro m {parameters} | .endm | .rept 1000000000 | m | .endr", "too much work"),
            (f"x=u{'+u' * 1500} | .rept 1000000000 | .if x | .endif | .endr", "too much work"),
            (yaml + ' | .endif | .endm | m "1," 22', "too large"),
            (".rept 1000000000 | .space 4000 | .endr", "too large"),
        )

    def test_one_file_under_endless_names(self) -> None:
        self.write("empty", "")
        self.write("large", ";" * 200000)
        paths = '.macro m p n | .if \\n | m "\\p\\()./" \\n-1 | m "\\p\\().//" \\n-1 | .else | .include "\\p\\()NAME"'
        paths += ' | .endif | .endm | m "./" 20'
        self.each_is_refused(
            (paths.replace("NAME", "empty"), "too many files"), (paths.replace("NAME", "large"), "too large")
        )

    def test_response_files(self) -> None:
        self.write("one", "@two @two")
        self.write("two", "@one @one")
        self.assertIn("does this one name itself?", self.last_error("as", "@one"))

    def test_ir(self) -> None:
        arguments = "".join(f"i32 inreg %a{i}, " for i in range(100000))
        for text, words in (
            ("define void @f(" + "{[(" * 100000, "the input ends in the middle"),
            (f"define amdgpu_ps i32 @f({arguments}i32 inreg %b) {{ ret i32 %b }}", "no SGPR left"),
        ):
            self.assertRegex(self.last_error("lower", "-mcpu=gfx900", stdin=text), rf":1:\d+: error: .*{words}")


class Binaries(Bounded):
    READERS = (("info",), ("objdump", "-Dst"), ("dis",), ("check",), ("link", "-shared", "-o", "out"))

    def all_refuse(self, data: bytes, words: str, readers=READERS) -> None:
        self.write("in", data)
        for command in readers:
            with self.subTest(command[0], words=words):
                self.assertRegex(self.last_error(*command, "in"), rf"^in\S*: error: .*{words}")

    def test_claims(self) -> None:
        raw = self.assemble("a.o", kernel("k"))
        self.all_refuse(with_field(raw, ".text", "size", 1 << 60), "truncated or damaged")
        self.all_refuse(with_field(raw, ".symtab", "size", 24 << 40), "truncated or damaged")
        countless = with_field(raw, "", "size", 1 << 31)
        self.all_refuse(countless[:60] + bytes(2) + countless[62:], "its section table")

    def test_sections_that_share_their_bytes(self) -> None:
        raw = self.assemble("a.o", ".space 500000")
        self.all_refuse(with_sections(raw, lambda rows: rows.extend([rows[2]] * 10000)), "its sections overlap")

    def test_symbols_that_share_their_name(self) -> None:
        name = "k" * 500000
        raw = bytearray(self.assemble("a.o", name + ":\n.rept 10000\ns\\+:\n.endr"))
        table = elf.section(raw, ".symtab")
        for at in range(table.offset + 24, table.offset + len(table.data), 24):
            raw[at : at + 4] = table.data[24:28]
        self.all_refuse(bytes(raw), "the symbol names are too long together")

    def test_compression(self) -> None:
        plain = bundle({"gfx900": self.code_object("a.co", kernel("k"))})
        self.all_refuse(compressed(plain, claimed=1 << 60), "the limit is 64 MiB", self.READERS[:4])
        # Each alone is within the limit, and so is the stream that holds them.
        inner = compressed(plain + bytes(1 << 20))
        self.all_refuse(compressed(bundle({"gfx900": inner * 10000})), "the limit is 64 MiB", self.READERS[:1])

    def test_compressed_sections(self) -> None:
        stream = ",".join(map(str, zlib.compress(bytes(99))))
        raw = self.assemble("a.o", f'.section .debug_x, "0x800"\n.quad 1, 1<<40, 1\n.byte {stream}')
        self.all_refuse(raw, "the limit is 64 MiB", self.READERS[4:])

    def test_messagepack(self) -> None:
        for packed in (b"\x91" * 100000, b"\xdd\xff\xff\xff\xff", b"\xdf\x00\xff\xff\xff" * 20):
            self.code_object("a.co", kernel("k") + note_source(packed))
            self.assertIn("metadata", self.run_program(GFXMC, "info", "a.co").stderr.decode())
            self.assertNotIn(".amdgpu_metadata", self.gfxmc("dis", "a.co"))

    def test_the_linkers_output(self) -> None:
        raw = self.assemble("a.o", "s_endpgm\n.bss\n.zero 8")
        for section, field, value, words in (
            (".text", "alignment", 1 << 31, "256 MiB of padding"),
            (".text", "alignment", 1 << 62, "4 GiB in alignment"),
            (".bss", "size", 1 << 50, "1 TiB in size"),
        ):
            self.write("in", with_field(raw, section, field, value))
            self.assertIn(words, self.last_error("link", "-shared", "in", "-o", "out"))

    def test_a_huge_bss_takes_no_room(self) -> None:
        self.assertLess(len(self.code_object("a.co", kernel("k") + ".bss\n.zero 1<<35")), 9999)
        for command in self.READERS[:4]:
            self.assertLess(len(self.gfxmc(*command, "a.co")), 99999)


class Checker(Bounded):
    def test_size(self) -> None:
        self.code_object("a.co", kernel("k", ".space 33<<20"))
        for command in (["check"], ["dis", "--graph"], ["dis", "--live"]):
            self.assertIn("the limit is 32 MiB", self.last_error(*command, "a.co"))

    def test_findings(self) -> None:
        self.code_object("a.co", kernel("k", f".rept 250001\n{LOAD}\nv_mov_b32 v4, v1\n.endr"))
        self.assertIn("'k' has too many findings", self.last_error("check", "a.co"))
        self.code_object("a.co", kernel("k" * 100000, f".rept 3000\n{LOAD}\nv_mov_b32 v4, v1\n.endr"))
        self.assertIn("the limit is 256 MiB of them", self.last_error("check", "a.co"))

    def test_what_is_in_flight(self) -> None:
        loads = ".rept 250\nglobal_load_dword v[4+\\+], v[2:3], off\n.endr\n"
        self.code_object("a.co", kernel("k", loads + ".rept 100000\ns_cbranch_scc0 -2\n.endr", vgprs=256))
        self.assertIn("too many registers in flight", self.last_error("check", "a.co"))
