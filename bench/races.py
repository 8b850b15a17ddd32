"""What the benchmark times, beside what, and to which goal."""

import importlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType

import inputs
from inputs import LARGE, SMALL, Source
from measure import OUT, CallFromC, CallFromPython, Commands, Race, everything, loaded_sections

LARGE_PROCESSORS = ("gfx942", "gfx1201")
THIRD = 1 / 3

Words = Sequence[str | Path]
Row = tuple[str, Callable[[], Race]]  # a row makes its inputs only if it is chosen


@dataclass
class Races:
    build: Path

    def command(self, *words: str | Path, cores: int = 1) -> Commands:
        return Commands([[self.build / "gfxmc", *words]], cores)

    def call(self, work: str, processor: str, *files: Path) -> CallFromC:
        return CallFromC([self.build / "gfxmc-timer", work, processor, OUT, *files])

    def drop_in(self, ours: str, peer: str, lines: Sequence[Words], goal: float | None, is_large: bool = False) -> Race:
        """Both take the same flags."""
        mine = Commands([[self.build / "gfxmc", ours, *line] for line in lines])
        theirs = Commands([[peer, *line] for line in lines])
        essence = loaded_sections if ours in ("as", "link") else everything
        return Race(mine, theirs, peer, essence, goal, memory_goal=THIRD if is_large else None)

    # Commands beside LLVM's

    def assemble(self, sources: Sequence[Source], goal: float, is_large: bool = False) -> Race:
        lines: list[Words] = [[*source.target, "-filetype=obj", source.path, "-o", OUT] for source in sources]
        return self.drop_in("mc", "llvm-mc-22", lines, goal, is_large)

    def show_encoding(self, source: Source) -> Race:
        race = self.drop_in("mc", "llvm-mc-22", [[*source.target, "-show-encoding", source.path]], 30, is_large=True)
        race.essence = lambda text: b"\n".join(line for line in text.splitlines() if b"; encoding:" in line)
        return race

    def disassemble_bytes(self, source: Source) -> Race:
        line: Words = [*source.target, "-disassemble", source.hexadecimal()]
        return self.drop_in("mc", "llvm-mc-22", [line], 30, is_large=True)

    def objdump(self, binary: Path, is_large: bool = True) -> Race:
        return self.drop_in("objdump", "llvm-objdump-22", [["-d", binary]], 50 if is_large else None, is_large)

    def code_object(self, source: Source) -> Race:
        line: Words = ["-x", "assembler", "-target", inputs.TRIPLE, f"-mcpu={source.processor}", source.path, "-o", OUT]
        return self.drop_in("as", "clang-22", [line], 50)

    def link(self, statements: int) -> Race:
        return self.drop_in("link", "ld.lld-22", [["-shared", *inputs.many_objects(statements), "-o", OUT]], 3)

    # Commands beside our own

    def dis(self, source: Source) -> Race:
        def code_listed(text: bytes) -> bytes:
            if text.startswith(b";"):
                subprocess.run([self.build / "gfxmc", "as", "-c", "-", "-o", OUT], input=text, check=True)
                text = self.command("objdump", "-d", f"./{OUT}").outcome()[0][0]
            return text[text.index(b"Disassembly") :]

        ours, peer = self.command("dis", source.object()), self.command("objdump", "-d", source.object())
        return Race(ours, peer, "`objdump -d`", code_listed, 1.5, "slow-down")

    def two_cores(self, *words: str | Path) -> Race:
        return Race(self.command(*words, cores=2), self.command(*words), "one core", goal=1.7)

    # Library calls

    def called(self, race: Race, work: str, processor: str, *files: Path) -> Race:
        """A command's race, with a call in the command's place."""
        return Race(self.call(work, processor, *files), race.peer, race.peer_name, race.essence)

    def kernel_from_c(self, source: Source) -> Race:
        race = self.called(self.code_object(source), "code_object", source.processor, source.path)
        race.goal, race.judged_by = 0.3e-3, "time"
        return race

    def dis_from_c(self, source: Source) -> Race:
        ours = self.call("disassemble", source.processor, source.object())
        return Race(ours, self.command("dis", source.object()), "`dis`", judged_by="slow-down")

    def instructions(self, work: str, source: Source, goal: float) -> Race:
        ours = self.call(work, source.processor, source.code())
        return Race(ours, source.code().read_bytes(), goal=goal, judged_by="rate")

    @cached_property
    def package(self) -> ModuleType:
        """The Python package of this checkout, over this build's library."""
        shutil.copytree(Path(__file__).parent.parent / "python/gfxmc", "gfxmc", dirs_exist_ok=True)
        shutil.copy(self.build / "libgfxmc.so", "gfxmc")
        sys.path.append(str(Path.cwd()))
        return importlib.import_module("gfxmc")

    def assemble_from_python(self, source: Source, output: str, goal: float | None = None) -> Race:
        ours = CallFromPython(partial(self.package.assemble, source.path.read_text(), source.processor, output=output))
        return Race(ours, self.call(output, source.processor, source.path), "C", goal=goal, judged_by="slow-down")

    def dis_from_python(self, source: Source) -> Race:
        ours = CallFromPython(partial(self.package.disassemble, source.object().read_bytes()))
        peer = self.call("disassemble", source.processor, source.object())
        return Race(ours, peer, "C", lambda text: text.partition(b"\n")[2], judged_by="slow-down")

    def link_from_python(self, objects: list[Path]) -> Race:
        ours = CallFromPython(partial(self.package.link, [path.read_bytes() for path in objects]))
        return Race(ours, self.call("link", "gfx942", *objects), "C", judged_by="slow-down")

    # The table

    def rows_of_large_source(self, name: str, source: Callable[[], Source]) -> Iterator[Row]:
        yield f"assemble compiler output, {name}", lambda: self.assemble([source()], 40, is_large=True)
        yield f"`mc -show-encoding`, {name}", lambda: self.show_encoding(source())
        yield f"`mc -disassemble`, {name}", lambda: self.disassemble_bytes(source())
        yield f"`objdump -d`, {name}", lambda: self.objdump(source().object())
        yield f"`dis`, {name}", lambda: self.dis(source())
        yield f"`gfxmc_decode`, {name}", lambda: self.instructions("decode", source(), 100e6)
        yield f"`gfxmc_encode`, {name}", lambda: self.instructions("encode", source(), 50e6)
        yield f"`gfxmc_build` and encode, {name}", lambda: self.instructions("build", source(), 50e6)

    def rows(self, compiled: Path | None, miopen: Path | None, hipblaslt: Path | None) -> Iterator[Row]:
        small, large = inputs.small_source, partial(inputs.large_source, "gfx942")
        for processor in LARGE_PROCESSORS:
            yield from self.rows_of_large_source(processor, partial(inputs.large_source, processor))
        for source in inputs.largest_sources_in(compiled) if compiled else []:
            yield from self.rows_of_large_source(source.path.name, partial(Source, source.path, source.processor))
        yield "assemble macros", lambda: self.assemble([inputs.macro_source()], 30)
        if hipblaslt:
            yield "assemble hipBLASLt's kernels", partial(self.assemble, inputs.hipblaslt_sources(hipblaslt), 30)
        if miopen:
            yield "assemble MIOpen's Winograd kernels", partial(self.assemble, inputs.miopen_winograd(miopen), 30)
            yield "assemble MIOpen's implicit GEMM kernels", partial(self.assemble, inputs.miopen_igemm(miopen), 30)
        yield "small source to code object", lambda: self.code_object(small())
        yield "`objdump -d`, small", lambda: self.objdump(small().object(), is_large=False)
        yield "link 1,000 small kernels", lambda: self.link(SMALL)
        yield "link 1,000 large kernels", lambda: self.link(LARGE)

        yield "two cores: `as` on 1,000 files", lambda: self.two_cores("as", *inputs.many_sources(), "-o", OUT)
        yield "two cores: `objdump -d`, one code object", lambda: self.two_cores("objdump", "-d", inputs.library())
        yield "two cores: `objdump -d`, an archive", lambda: self.two_cores("objdump", "-d", inputs.archive())
        yield "two cores: `dis`, one code object", lambda: self.two_cores("dis", inputs.library())
        yield "two cores: `dis`, an archive", lambda: self.two_cores("dis", inputs.archive())

        yield "C: small source to code object", lambda: self.kernel_from_c(small())
        yield (
            "C: assemble compiler output",
            lambda: self.called(self.assemble([large()], 40), "object", "gfx942", large().path),
        )
        yield "C: list code", lambda: self.called(self.objdump(large().object()), "list", "gfx942", large().object())
        yield "C: disassemble to source", lambda: self.dis_from_c(large())
        yield (
            "C: link 1,000 small kernels",
            lambda: self.called(self.link(SMALL), "link", "gfx942", *inputs.many_objects(SMALL)),
        )
        yield "Python: small source to code object", lambda: self.assemble_from_python(small(), "code_object", 1.2)
        yield "Python: assemble compiler output", lambda: self.assemble_from_python(large(), "object")
        yield "Python: disassemble to source", lambda: self.dis_from_python(large())
        yield "Python: link 1,000 small kernels", lambda: self.link_from_python(inputs.many_objects(SMALL))
