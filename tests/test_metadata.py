"""Metadata, from YAML to MessagePack and back."""

import random
import struct

import elf
from harness import HSA, Case, needs

FLAGS = (HSA, "-mcpu=gfx900", "-filetype=obj", "-o", "a.o")
START = "amdhsa.version: [1, 0]\namdhsa.kernels: []\n"
PACKED_START = b"\xaeamdhsa.kernels\x90\xaeamdhsa.version\x92\x01\x00"
KERNEL = """amdhsa.version: [1, 0]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 8
    .max_flat_workgroup_size: 256
    .args:
      - {.size: 8, .offset: 0, .value_kind: global_buffer}
"""
SCALARS = [
    "0",
    "127",
    "128",
    "65536",
    "4294967296",
    "18446744073709551615",
    "18446744073709551616",
    "-1",
    "-33",
    "-0x8000",
    "0b11",
    "0o17",
    "010",
    "08",
    "+5",
    "1.5",
    "0.0",
    "1e300",
    "1e-40",
    "inf",
    "nan",
    ".inf",
    "0x1p3",
    "1_000",
    "true",
    "True",
    "y",
    "off",
    "null",
    "~",
    "name",
    "'12'",
    '"true"',
    '""',
    '"a;b"',
    '"a//b"',
    '"\\u00e9\\t"',
    "a.b",
]
SCALARS += ["!str 12", '!str ""', "!!str 12", "!nil x", "!bool yes", "!float 1", "!int -3", "two words", "x" * 300]


def block(yaml: str) -> str:
    return f".amdgpu_metadata\n{yaml}\n.end_amdgpu_metadata\n"


def random_yaml(chance: random.Random, depth: int) -> str:
    count = chance.choice((0, 1, 2, 3, 17 if depth == 1 else 4))
    if not depth or chance.random() < 0.3:
        return chance.choice(SCALARS)
    if chance.random() < 0.5:
        return "[" + ", ".join(random_yaml(chance, depth - 1) for _ in range(count)) + "]"
    keys = chance.sample([*"abcdefghijkl", "ab", "B", ".z", "7", "300", "-2", "true"], count)
    return "{" + ", ".join(f"{key}: {random_yaml(chance, depth - 1)}" for key in keys) + "}"


def packed_string(text: bytes) -> bytes:
    return (bytes([0xA0 + len(text)]) if len(text) < 32 else bytes([0xD9, len(text)])) + text


def note_source(packed: bytes) -> str:
    note = struct.pack("<III8s", 7, len(packed), 32, b"AMDGPU") + packed + bytes(-len(packed) % 4)
    return '.section .note, "a", @note\n.p2align 2\n.byte ' + ", ".join(map(str, note)) + "\n"


class Metadata(Case):
    def notes(self, source: str | bytes) -> bytes:
        self.gfxmc("mc", *FLAGS, stdin=source)
        return elf.section(self.read("a.o"), ".note").data

    def packed(self, yaml: str) -> bytes:
        note = self.notes(block(yaml))
        return note[20 : 20 + struct.unpack_from("<I", note, 4)[0]]

    def test_keys_are_sorted_and_scalars_typed(self) -> None:
        want = b"\x84\x07\xc3" + PACKED_START + b"\xa1z\x95\x0c\xa212\xfb\xca\x3f\xc0\0\0\xa1n"
        self.assertEqual(self.packed("z: ['12', !str 12, -5, 1.5, n]\n7: true\n" + START), want)

    def test_files_as_people_save_them(self) -> None:
        want = self.notes(block(KERNEL))
        for text in (
            KERNEL.replace("\n", "\r\n"),
            KERNEL.replace("\n", " ; it's \"a\n\t\n"),
            KERNEL.replace("\n", " // comment\n  # another\n"),
            KERNEL.replace("\n", " # caf\udce9\n"),
            KERNEL.replace("  ", "\t\t"),
            f"---\n{KERNEL}...\n",
        ):
            self.assertEqual(self.notes(block(text).encode(errors="surrogateescape")), want, text)

    def test_quotes_protect_comment_characters(self) -> None:
        self.assertTrue(self.packed(START + "z: 'a;b//c''s' ; gone").endswith(b"\xa8a;b//c's"))

    def test_errors_point_at_the_line(self) -> None:
        for old, new, place, message in (
            ("    .sgpr_count: 8\n", "", "4:5", "this kernel has no .sgpr_count"),
            (".sgpr_count: 8", ".sgpr_count: many", "11:18", ".sgpr_count must be an integer"),
            (".name: k", ".name: 12", "4:12", "write !str"),
            ("global_buffer", "global_bufer", "15:45", "did you mean 'global_buffer'?"),
            ("[1, 0]", "[1]", "2:17", "a list of 2 integers"),
            (".vgpr_count", ".sgpr_count", "12:5", "already in the map"),
            (".symbol: k.kd", ".symbol: *k", "5:14", "alias"),
            (".symbol: k.kd", ".symbol: a: b", "5:15", "not valid YAML"),
            (".symbol: k.kd", ".z: " + "[" * 40, "5:38", "nests more than 32 deep"),
            (KERNEL, "", "1:17", "the metadata is empty"),
        ):
            messages = self.refused("mc", *FLAGS, stdin=block(KERNEL.replace(old, new)))
            self.assertTrue(messages.startswith(f"<stdin>:{place}: error: "), messages)
            self.assertIn(message, messages)
        self.assertIn("has no .end_amdgpu_metadata", self.refused("mc", *FLAGS, stdin=".amdgpu_metadata\n" + KERNEL))

    def random_source(self) -> str:
        chance = random.Random(4)
        return block(KERNEL) + "".join(block(f"{START}z: {random_yaml(chance, 3)}    ") for _ in range(300))

    @needs("llvm-mc-22")
    def test_random_documents_equal_llvms_both_ways(self) -> None:
        self.tool("llvm-mc-22", *FLAGS, stdin=self.random_source())
        want = elf.section(self.read("a.o"), ".note").data
        self.assertEqual(self.notes(self.random_source()), want)
        self.tool("llvm-mc-22", *FLAGS, stdin=self.gfxmc("dis", "--portable", "a.o"))
        self.assertEqual(elf.section(self.read("a.o"), ".note").data, want)

    def again(self, source: str) -> str:
        want = self.notes(source)
        text = self.gfxmc("dis", "a.o")
        self.assertEqual(self.notes(text), want)
        return text

    def test_random_documents_come_back_as_yaml(self) -> None:
        self.assertEqual(self.again(self.random_source()).count(".end_amdgpu_metadata"), 301)

    def test_any_text_stays_text(self) -> None:
        chance = random.Random(5)
        pieces = [*"\n\r\t\0\"'\\;#:-[{&*!|>%@` 1e.", "//", "/*", ": ", "\x85", "\u2028", "\ufeff", "\U0001f600", "nan"]
        texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(400)]
        texts += ["\n.end_amdgpu_metadata\n", ".end_amdgpu_metadata", "---", "...", "true"]
        documents = [b"\x83" + PACKED_START + b"\xa1z" + packed_string(text.encode()) for text in texts]
        documents.append(b"\x83" + packed_string(b".end_amdgpu_metadata") + b"\x01" + PACKED_START)
        self.assertNotIn("No YAML", self.again("".join(map(note_source, documents))))

    def test_what_yaml_cannot_say_stays_data(self) -> None:
        for packed in (
            b"\x83\xa1z\x01" + PACKED_START,  # out of order
            b"\x83" + PACKED_START + b"\xa1z\xcd\x00\x01",  # a longer integer than needed
            b"\x83" + PACKED_START + b"\xa1z\xcb" + struct.pack(">d", 0.1),
            b"\x83" + PACKED_START + b"\xa1z\xa1\xff",  # not UTF-8
            b"\x83" + PACKED_START + b"\xa1z\xc4\x01\n",
            b"\x83\xa11\x01" + PACKED_START,  # a key that would read as a number
            b"\x81\xa1z\x01",  # no kernels
            b"\x82" + PACKED_START + b"\x00",
            b"\x83" + PACKED_START,
            b"\x91" * 100,
        ):
            self.assertNotIn("\t.amdgpu_metadata", self.again(note_source(packed)))
