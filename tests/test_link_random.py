"""Random sets of objects and archives link as ld.lld links them. GFXMC_SEEDS=FIRST:END runs other seeds."""

import os
import random

import elf
from harness import GFXMC, HSA, Case, needs

SECTIONS = [
    '.text,"ax",@progbits',
    '.text.a,"ax",@progbits',
    '.text.b,"axR",@progbits',
    '.rodata,"a",@progbits',
    '.rodata.x,"a",@progbits',
    '.data,"aw",@progbits',
    '.data.y,"aw",@progbits',
    '.data.rel.ro,"aw",@progbits',
    '.bss,"aw",@nobits',
    '.bss.z,"aw",@nobits',
    '.bss.rel.ro,"aw",@nobits',
    '.init_array,"aw",@init_array',
    '.init_array.7,"aw",@init_array',
    '.fini_array.101,"aw",@fini_array',
    '.note.one,"a",@note',
    '.note.two,"a",@note',
    'table,"aw",@progbits',
    '.patch,"awx",@progbits',
    '.zeros,"a",@nobits',
    '.debug_info,"",@progbits',
    '.debug_ranges,"",@progbits',
    '.extra,"",@progbits',
]
MERGED = [
    ('.rodata.str1.1,"aMS",@progbits,1', ".asciz", ['"a"', '"bc"', '""', '"hello"', '"a long string of text"']),
    ('.rodata.str2.2,"aMS",@progbits,2', ".short", ["65, 0", "256, 1, 0", "0"]),
    ('.rodata.cst8,"aM",@progbits,8', ".quad", ["1", "2", "-1", "77"]),
    ('.debug_str,"MS",@progbits,1', ".asciz", ['"int"', '"float"', '"x"']),
]
GOT = ["GOTPCREL", "GOTPCREL32_LO", "GOTPCREL32_HI"]
RELATIVE = ["REL32", "REL32_LO", "REL32_HI", "REL64"]
BOUNDARIES = ["__init_array_start", "__init_array_end", "__fini_array_end", "_DYNAMIC"]
FLAGS = ["--gc-sections", "-Bsymbolic", "--strip-debug", "-s", "--build-id=0x010203", "-soname=x.so"]


class Program:
    """Sources whose symbols refer to each other in most of the ways that a linker allows."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.count = self.random.randint(1, 5)
        self.visibility = {f"g{i}": self.random.choice(["", "", "protected", "hidden"]) for i in range(16)}
        self.owner = {name: self.random.randrange(self.count + (not kind)) for name, kind in self.visibility.items()}

    def reference(self, section: str, local: list[str]) -> str:
        name = self.random.choice(
            [*self.visibility, *local, *local, "absent", "number", self.random.choice(BOUNDARIES)]
        )
        flags = section.split('"')[1]
        kinds = ["ABS32", "ABS64"] if "a" not in flags else GOT + ["ABS64"] * 3 * ("w" in flags)
        if "a" in flags and (name not in [*self.visibility, "absent"] or self.visibility.get(name)):
            kinds += RELATIVE
        if name == "number":  # in debug sections ld.lld takes a number for a lost address
            return (
                "" if ".debug" in section else f".reloc ., R_AMDGPU_ABS{self.random.choice([32, 64])}, {name}\n.quad 0"
            )
        addend = 0 if name.startswith(".Lm") else self.random.choice([0, 0, 4, 12])
        mark = f".{self.visibility[name]} {name}\n" if self.visibility.get(name) else ""
        mark = ".weak absent\n" if name == "absent" else mark
        return f"{mark}.reloc ., R_AMDGPU_{self.random.choice(kinds)}, {name}+{addend}\n.quad 0"

    def definition(self, name: str, binding: str) -> str:
        mark = f".{self.visibility[name]} {name}\n" if self.visibility[name] else ""
        return f".{binding} {name}\n{mark}.type {name}, @object\n.size {name}, 4\n{name}: .zero 4"

    def source(self, index: int) -> str:
        pick = self.random
        lines, local = [".weak number", ".hidden number", ".set number, 40"], []
        for header, directive, values in pick.sample(MERGED, pick.randint(0, 3)):
            lines += [f".section {header}", f".p2align {pick.choice([0, 0, 3])}"]
            for value in pick.choices(values, k=3):
                lines.append(f".Lm{len(lines)}: {directive} {value}")
                local += [f".Lm{len(lines) - 1}"] * ('"a' in header)
        chosen = pick.sample(SECTIONS, pick.randint(1, 6))
        loaded = [section for section in chosen if '"a' in section] or SECTIONS[:1]
        for section in loaded:
            local.append(f"l{len(lines)}")
            lines += [f".section {section}", f".p2align {pick.choice([0, 2, 3, 8, 13])}", f"{local[-1]}: .zero 12"]
        for name, owner in self.owner.items():
            if owner == index or pick.random() < 0.1:
                lines += [
                    f".section {pick.choice(loaded)}",
                    self.definition(name, "globl" if owner == index else "weak"),
                ]
        if pick.random() < 0.3:
            lines.append(f".comm shared{pick.randrange(2)}, {pick.randint(1, 40)}, {pick.choice([1, 4, 32])}")
        if pick.random() < 0.4:
            name = f"inline{pick.randrange(2)}"
            lines += [f'.section .text.{name},"axG",@progbits,{name},comdat', f".weak {name}", f"{name}: .Lcopy:"]
            lines += [".cfi_startproc", f".long {index}", ".cfi_def_cfa_offset 8", ".cfi_endproc"]
            lines += ['.section .debug_ranges,"",@progbits', ".quad .Lcopy+4"]
        for section in chosen:
            if "nobits" not in section:
                lines += [f".section {section}", *(self.reference(section, local) for _ in range(pick.randint(0, 4)))]
        return "\n".join(lines) + "\n"


def summary(raw: bytes) -> dict[str, object]:
    """All but the linker's name in .comment, and what moves because of its length."""
    found: dict[str, object] = {"header": raw[:40] + raw[48:64], "segments": elf.segments(raw)}
    for section in elf.sections(raw):
        if section.name == ".symtab":
            found["symbols"] = sorted(elf.symbols(raw))
        elif section.name not in (".comment", ".strtab", ".shstrtab"):
            found[section.name] = section if section.flags & elf.ALLOC else section._replace(offset=0)
    return found | {"order": [section.name for section in elf.sections(raw)]}


@needs("llvm-mc-22", "ld.lld-22", "llvm-ar-22")
class RandomLinks(Case):
    def arguments(self, program: Program) -> list[str]:
        names = [f"{i}.o" for i in range(program.count)]
        for i, name in enumerate(names):
            self.write(f"{i}.s", program.source(i))
            self.tool("llvm-mc-22", HSA, "-mcpu=gfx900", "-filetype=obj", f"{i}.s", "-o", name)
        archived = program.random.randrange(program.count)
        inputs = [[name] for name in names[archived:]]
        if archived:
            (self.folder / "lib.a").unlink(missing_ok=True)
            self.tool("llvm-ar-22", "rc", "lib.a", *names[:archived])
            inputs.append(
                program.random.choice([["lib.a"], ["lib.a"], ["--whole-archive", "lib.a", "--no-whole-archive"]])
            )
        program.random.shuffle(inputs)
        flags = [flag for flag in FLAGS if program.random.random() < 0.2]
        return ["-shared", *flags, *(word for words in inputs for word in words)]

    def test_same_layout(self) -> None:
        seeds, linked = range(*map(int, os.environ.get("GFXMC_SEEDS", "0:40").split(":"))), 0
        for seed in seeds:
            arguments = self.arguments(Program(seed))
            with self.subTest(seed=seed, arguments=" ".join(arguments)):
                theirs = self.run_program("ld.lld-22", *arguments, "-o", "theirs")
                ours = self.run_program(GFXMC, "link", *arguments, "-o", "ours")
                self.assertEqual(ours.returncode, theirs.returncode, ours.stderr + theirs.stderr)
                if not theirs.returncode:
                    linked += 1
                    ours, theirs = summary(self.read("ours")), summary(self.read("theirs"))
                    for key in ["order", *theirs]:
                        self.assertEqual(ours[key], theirs[key], key)
        self.assertGreater(linked, len(seeds) // 2)
