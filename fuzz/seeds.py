"""Writes the first inputs of fuzz targets, from the project's examples and tests: seeds.py BUILD FOLDER TARGET..."""

import hashlib
import importlib
import json
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv[1]).resolve()
PROCESSORS = ("gfx600", "gfx803", "gfx90a", "gfx950", "gfx1010", "gfx1100", "gfx1201", "gfx1250")
SAMPLES = 150  # instructions for each processor

Seed = tuple[str, int, str | bytes]  # the processor, the options and the data
chance = random.Random(1)


def tests(name: str) -> Any:
    """A module of the tests, which are not typed."""
    sys.path.append(str(ROOT / "tests"))
    return importlib.import_module(name)


def run(program: str, *arguments: str, stdin: str = "") -> bytes:
    return subprocess.run([BUILD / program, *arguments], input=stdin.encode(), capture_output=True, check=True).stdout


def assemble(processor: str, source: str, *flags: str) -> bytes:
    return run("gfxmc", "as", f"-mcpu={processor}", *flags, "-", "-o", "-", stdin=source)


@cache
def samples(processor: str) -> list[tuple[str, bytes]]:
    lines = [line.split("\t") for line in run("walk", processor, "1", "1").decode().splitlines()]
    return [(text, bytes.fromhex(code)) for text, code in chance.sample(lines, SAMPLES)]


def kernels() -> Iterator[tuple[str, str]]:
    """Sound sources with descriptors."""
    for path in sorted(ROOT.glob("examples/*-gfx*.s")):
        yield path.stem.rpartition("-")[2], path.read_text()
    for processor in ("gfx803", "gfx1250"):
        yield processor, tests("test_dis").program(processor)
    yield "gfx90a", tests("test_info").GEMM_SOURCE + tests("test_info").METADATA
    yield "gfx90a", tests("test_check").kernel("s_endpgm")


def text_seeds() -> Iterator[Seed]:
    for processor in PROCESSORS:
        for text, _ in samples(processor):
            yield processor, 0, text
    for case in (ROOT / "tests/messages.txt").read_text().split("\n\n"):
        found = re.match(r"(gfx[0-9a-f]+).*\n.*\n(.*)", case)
        if found:
            yield found[1], 0, found[2]


def bytes_seeds() -> Iterator[Seed]:
    for processor in PROCESSORS:
        for _, code in samples(processor):
            yield processor, 0, code
            yield processor, 3 | chance.getrandbits(4) << 2, code * 2 + bytes([code[0] ^ 1]) + code[1:]
        for style, separator in enumerate((" ", ",0x", "")):
            yield processor, 2 | style << 2, "[00" + separator.join(f"{byte:02x}" for byte in code) + "] # end\n"
    for processor, source in kernels():
        if "@rel" not in source:
            yield processor, 1, assemble(processor, source, "--raw")


def source_seeds() -> Iterator[Seed]:
    programs, metadata = tests("programs"), tests("test_metadata")
    for program in [*programs.ACCEPTED.values(), *(case[0] for case in programs.REFUSED)]:
        yield "gfx900", 1, programs.source(program)
    for processor, source in kernels():
        for options in (0, 1, 1 | 1 << 2, 1 | 1 << 4):
            yield processor, options, source
    for processor in PROCESSORS:
        yield processor, 1, "\n".join(text for text, _ in samples(processor)[:20])
    for _ in range(10):
        yield "gfx900", 1, metadata.block(f"{metadata.START}z: {metadata.random_yaml(chance, 2)}")
    yield "gfx900", 1, ".renamed: s_endpgm\n"  # only this build sees a read past the name that dis makes for it
    yield "gfx900", 1, '.ifndef a\na=1\n.include "self"\n.incbin "lib", 1, 2\n.endif\n'
    yield "gfx900", 1 | 2 << 2, ".amdgpu_pal_metadata\na: {'0x10 (B)': 1}\n.end_amdgpu_pal_metadata\n"
    yield "gfx900", 1 | 2 << 2, ".amd_amdgpu_pal_metadata 5, 1\n"
    yield "gfx700", 1 | 3 << 2, ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nis_ptr64 = 1\n.end_amd_kernel_code_t\n"


def ir_seeds() -> Iterator[Seed]:
    lower = tests("test_lower")
    for processor in PROCESSORS:
        function = lower.random_function(chance, "f")
        yield processor, 0, function
        yield processor, 2, function.replace(lower.FENCE, "") + "attributes #1 = { nounwind }\n!3 = !{}\n"
        yield processor, 0, lower.function('"a b"', ["entry:", "ret i32 %b, !dbg !3"], "amdgpu_ps i32")
        yield processor, 1, "setreg hwreg(HW_REG_MODE, 0, 8), 0x55\nsetreg 2049, s4\ngetreg s5, hwreg(HW_REG_MODE)\n"


def binary_seeds() -> Iterator[Seed]:
    wrap = tests("containers")
    files = [assemble(processor, source, *flags) for processor, source in kernels() for flags in ((), ("-c",))]
    files.append(assemble("gfx900", tests("test_objdump").AWKWARD, "-c"))
    small = assemble("gfx900", wrap.kernel("second"), "-c")
    bundle = wrap.bundle({"gfx900": small})
    files += [bundle, wrap.host_file(bundle), wrap.archive({"a.o": small, "b.o": bundle})]
    for version, method in ((1, wrap.ZLIB), (2, wrap.ZSTD), (3, wrap.ZSTD)):
        packed = wrap.compressed(bundle, version, method)
        yield "gfx900", 0, packed.replace(hashlib.md5(bundle).digest()[:8], bytes(8))  # 0 is never compared
    for data in files:
        for way in range(4):
            yield "gfx900", way, data


def link_seeds() -> Iterator[Seed]:
    for seed in range(12):
        program = tests("test_link_random").Program(seed)
        sources = [re.sub(r"\.comm .*", ".comm shared, 7, 4", program.source(i)) for i in range(program.count)]
        objects = [assemble("gfx900", source, "-c") for source in sources[:3]]
        yield "gfx900", seed % 4, "NEXT".join(sources)
        yield "gfx900", seed % 4, b"NEXT".join(objects)
        yield "gfx900", 0, objects[0] + b"NEXT" + tests("containers").archive({"a.o": objects[-1]})
    for processor, source in kernels():
        yield processor, 0, assemble(processor, source, "-c", "-g")


def check_seeds() -> Iterator[Seed]:
    check = tests("test_check")
    for target, program, *_ in [*check.FAULTY, *check.SOUND]:
        processor, source = re.split("[:, ]", target)[0], program.replace(">", "").replace("|", "\n")
        yield processor, chance.choice((1, 2)), source
        yield processor, chance.choice((0, 0, 3, 7)), assemble(processor, source, "--raw")
    for processor, source in kernels():
        yield processor, 1, source
        yield processor, chance.choice((1, 7)), assemble(processor, source)


SEEDS: dict[str, Callable[[], Iterator[Seed]]] = {
    "text": text_seeds,
    "bytes": bytes_seeds,
    "source": source_seeds,
    "ir": ir_seeds,
    "binary": binary_seeds,
    "link": link_seeds,
    "check": check_seeds,
}


def main() -> None:
    names = [processor["name"] for processor in json.loads(run("gfxmc", "isa", "--json"))["processors"]]
    for target in sys.argv[3:]:
        folder = Path(sys.argv[2], target)
        folder.mkdir(parents=True, exist_ok=True)
        for processor, options, data in SEEDS[target]():
            seed = bytes([names.index(processor), options]) + (data.encode() if isinstance(data, str) else data)
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


main()
