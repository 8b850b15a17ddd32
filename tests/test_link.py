"""gfxmc link, without LLVM: the values that it writes, and what it refuses."""

import struct

import elf
from containers import BinaryCase, archive, kernel
from harness import needs

ABS64, RELATIVE64 = 3, 13


def data(name: str, *values: object, binding: str = "globl") -> str:
    return f".data\n.{binding} {name}\n{name}: .quad {', '.join(map(str, values or [0]))}\n"


def bytes_at(raw: bytes, address: int, size: int) -> bytes:
    home = next(s for s in elf.sections(raw) if s.flags & elf.ALLOC and 0 <= address - s.address < len(s.data))
    return home.data[address - home.address :][:size]


def number_at(raw: bytes, address: int, size: int = 8) -> int:
    return int.from_bytes(bytes_at(raw, address, size), "little", signed=True)


def dynamic_relocations(raw: bytes) -> dict[int, tuple[int, str, int]]:
    names = ["", *(symbol.name for symbol in elf.symbols(raw, ".dynsym"))]
    rows = struct.iter_unpack("<QIIq", elf.section(raw, ".rela.dyn").data)
    return {address: (kind, names[symbol], addend) for address, kind, symbol, addend in rows}


class Link(BinaryCase):
    def linked(self, *sources: str, flags: tuple[str, ...] = ()) -> bytes:
        return self.link("out", *flags, *self.objects(*sources))

    def objects(self, *sources: str) -> list[str]:
        names = [f"{chr(ord('a') + i)}.o" for i in range(len(sources))]
        for name, source in zip(names, sources, strict=True):
            self.assemble(name, source)
        return names

    def error(self, *sources: str, flags: tuple[str, ...] = ()) -> str:
        return self.refused("link", *flags, *self.objects(*sources), "-o", "out")

    def test_descriptors_point_at_their_code(self) -> None:
        raw = self.linked(kernel("one"), kernel("two"))
        for name in ("one", "two"):
            descriptor = elf.symbol(raw, f"{name}.kd").value
            self.assertEqual(descriptor + number_at(raw, descriptor + 16), elf.symbol(raw, name).value)

    def test_an_output_of_many_pieces(self) -> None:
        sizes = [100, 300_000, 70_000, 1_100_000, 4]
        sources = [
            f".p2align 16\nat{i}: .fill {size}, 1, {i + 1}\n.long first@rel32@lo\n" for i, size in enumerate(sizes)
        ]
        sources[0] = ".globl first\n.hidden first\nfirst:\n" + sources[0]
        raw = self.linked(*sources)
        for i, size in enumerate(sizes):
            start = elf.symbol(raw, f"at{i}").value
            self.assertEqual(bytes_at(raw, start, size), bytes([i + 1]) * size)
            self.assertEqual(start + size + number_at(raw, start + size, 4), elf.symbol(raw, "first").value)
        self.gfxmc("as", "a.o", "b.o", "c.o", "d.o", "e.o", "-o", "whole")
        self.assertEqual(self.read("whole"), raw)
        late = ".reloc ., R_AMDGPU_REL16, first\n.long 0"
        self.assertIn("out of range", self.error(*sources, late))
        self.assertEqual(self.read("out"), raw)

    def test_relative_fields(self) -> None:
        kinds = ["REL32", "REL32_LO", "REL32_HI", "REL16"]
        fields = "".join(f".reloc ., R_AMDGPU_{kind}, earlier\n.long 0\n" for kind in kinds)
        raw = self.linked(".globl earlier\n.hidden earlier\nearlier: .long 0, 0", f"site:\n{fields}")
        self.assertEqual(
            struct.unpack("<iiihh", bytes_at(raw, elf.symbol(raw, "site").value, 16)), (-8, -12, -1, -6, 0)
        )

    def test_absolute_fields(self) -> None:
        kinds = ["ABS32", "ABS32_LO", "ABS32_HI", "ABS64"]
        fields = "".join(f".reloc ., R_AMDGPU_{kind}, size+1\n.quad 0\n" for kind in kinds)
        raw = self.linked(".globl size\n.hidden size\nsize = 0x500000006", f"site:\n{fields}")
        self.assertEqual(struct.unpack("<4Q", bytes_at(raw, elf.symbol(raw, "site").value, 32)), (7, 7, 5, 0x500000007))

    def test_got_and_pointers(self) -> None:
        code = "site: .long outside@gotpcrel32@lo, inside@gotpcrel32@lo\n"
        raw = self.linked(code + data("pointers", "outside+4", "inside+8"), ".hidden inside\n" + data("inside"))
        site, pointers, inside = (elf.symbol(raw, name).value for name in ("site", "pointers", "inside"))
        wanted = {
            site + number_at(raw, site, 4): (ABS64, "outside", 0),
            site + 4 + number_at(raw, site + 4, 4): (RELATIVE64, "", inside),
            pointers: (ABS64, "outside", 4),
            pointers + 8: (RELATIVE64, "", inside + 8),
        }
        self.assertEqual(dynamic_relocations(raw), wanted)

    def test_weak_and_comdat(self) -> None:
        group = '.section .data.g,"awG",@progbits,shared,comdat\n.globl shared\nshared: .quad {}\n'
        raw = self.linked(data("value", 1, binding="weak") + group.format(3), data("value", 2) + group.format(4))
        self.assertEqual([number_at(raw, elf.symbol(raw, name).value) for name in ("value", "shared")], [2, 3])
        self.assertEqual(len(elf.section(raw, ".data").data), 24)

    def test_strings_are_merged(self) -> None:
        source = '.section .rodata.str1.1,"aMS",@progbits,1\n.asciz "{0}"\n.Ls: .asciz "same"\n'
        raw = self.linked(*(source.format(name) + data(name, ".Ls+1") for name in ("p", "q")))
        self.assertEqual(sorted(elf.section(raw, ".rodata").data.split(b"\0")), [b"", b"p", b"q", b"same"])
        self.assertEqual([bytes_at(raw, at, 4) for _, _, at in dynamic_relocations(raw).values()], [b"ame\0"] * 2)

    def test_archives(self) -> None:
        self.objects(data("root", "first"), data("second"), data("first", "second"), data("unused"))
        self.write("lib/libx.a", archive({name: self.read(name) for name in ("b.o", "c.o", "d.o")}))
        self.write("list", "a.o --whole-archive\nlib/libx.a --no-whole-archive\n")
        needed = {"root", "first", "second"}
        for arguments, wanted in ((["-Llib", "-lx", "a.o"], needed), (["@list"], needed | {"unused"})):
            raw = self.link("out", "--no-undefined", *arguments)
            self.assertEqual({symbol.name for symbol in elf.symbols(raw, ".dynsym")}, wanted)

    def test_many_inputs(self) -> None:
        template = self.assemble("a.o", data("nameAA", 7))
        names = [self.write(f"{i}.o", template.replace(b"nameAA", b"name%02d" % i)).name for i in range(70)]
        self.assertEqual(elf.section(self.link("out", *names), ".data").data, struct.pack("<Q", 7) * 70)

    def test_gc_sections(self) -> None:
        source = data("root", "used") + '.section .data.a,"aw"\nused: .quad 1\n.section .data.b,"aw"\nspare: .quad 2'
        names = {symbol.name for symbol in elf.symbols(self.linked(source, flags=("--gc-sections",)))}
        self.assertEqual(names, {"root", "used", "_DYNAMIC"})

    def test_build_id(self) -> None:
        def build_id(flag: str, source: str = data("x")) -> bytes:
            return elf.section(self.linked(source, flags=(flag,)), ".note.gnu.build-id").data[16:]

        self.assertEqual(
            [len(build_id(f"--build-id{kind}")) for kind in ("", "=sha1", "=md5", "=fast")], [20, 20, 16, 8]
        )
        self.assertEqual(build_id("--build-id=0xc0ffee"), b"\xc0\xff\xee")
        self.assertEqual(build_id("--build-id"), build_id("--build-id"))
        self.assertNotEqual(build_id("--build-id"), build_id("--build-id", data("x", 1)))

    def test_more_sections_than_the_header_can_count(self) -> None:
        raw = self.linked("".join(f'.section s{i},"a"\n.byte 1\n' for i in range(66000)) + data("last"))
        self.assertEqual(elf.symbol(raw, "last").value, elf.section(raw, ".data").address)

    @needs("llvm-mc-22")
    def test_compressed_debug_sections(self) -> None:
        source = "f: .long 0\n.section .debug_info\n.fill 500, 1, 7\n.quad f\n"
        for method in ("zlib", "zstd"):
            flags = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", f"--compress-debug-sections={method}"]
            self.tool("llvm-mc-22", *flags, "-filetype=obj", "-o", "a.o", stdin=source)
            raw = self.link("out", "a.o")
            wanted = b"\7" * 500 + struct.pack("<Q", elf.symbol(raw, "f").value)
            self.assertEqual(elf.section(raw, ".debug_info").data, wanted)

    def test_symbol_errors(self) -> None:
        self.assertIn("b.o: error: duplicate symbol 'x': a.o defines it too", self.error(data("x"), data("x")))
        message = self.error(data("x", 0, "y"), flags=("--no-undefined",))
        self.assertIn("a.o: error: undefined symbol 'y', used at .data+0x8", message)
        self.assertIn("undefined hidden symbol 'y'", self.error(".hidden y\n" + data("x", "y")))

    def test_relocation_errors(self) -> None:
        self.assertIn("mark it .protected or .hidden", self.error(".long x@rel32@lo", data("x")))
        self.assertIn("no input defines the symbol", self.error(".long x@rel32@lo"))
        self.assertIn("the section is read-only", self.error(".rodata\n.quad x", data("x")))
        self.assertIn("only the loader knows", self.error(".long x@abs32@lo", data("x")))
        self.assertIn("a place in LDS", self.error(".amdgpu_lds x, 16\n.long x@abs32@lo"))
        far = ".globl x\n.hidden x\n.zero 200000\nx:"
        self.assertIn("out of range", self.error(".reloc ., R_AMDGPU_REL16, x\n.long 0", far))
        self.assertIn("256 MiB of padding", self.error(".data\n.long 1", '.section .data.b,"aw",@nobits\n.zero 1<<30'))

    def test_targets(self) -> None:
        for name, cpu, *flags in (
            ("any.o", "gfx90a"),
            ("on.o", "gfx90a", "-mattr=+xnack"),
            ("off.o", "gfx90a", "-mattr=-xnack"),
            ("other.o", "gfx1030"),
            ("old.o", "gfx90a", "--amdhsa-code-object-version=4"),
        ):
            self.assemble(name, "", cpu, *flags)
        self.link("mixed", "any.o", "on.o")
        self.assertIn("gfx90a:xnack+", self.gfxmc("info", "mixed"))
        self.assertRegex(self.refused("link", "any.o", "on.o", "off.o"), r"off.o: .*xnack-.* but on.o .*xnack\+")
        self.assertRegex(self.refused("link", "any.o", "other.o"), "other.o: .* gfx1030 .* but any.o is for gfx90a")
        self.assertIn("version 4, but any.o has version 6", self.refused("link", "any.o", "old.o"))
        self.assertIn("already linked", self.refused("link", "mixed"))
        self.assertIn("no object to link", self.refused("link"))
