"""The benchmark's inputs. Each is made when it is first needed, and kept in the working folder."""

import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import programs

TRIPLE = "amdgcn-amd-amdhsa"
KERNEL_COUNT = 1000
SMALL, LARGE = 30, 300  # statements in a kernel, for about 900 and 7,000 instructions


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """The file or folder of this name, made by `make` unless it is there."""
    path = Path(name)
    if not path.exists():
        unfinished = path.with_name("unfinished-" + path.name)
        make(unfinished)
        unfinished.rename(path)
    return path


def run(*words: str | Path, stdin: str | None = None) -> None:
    subprocess.run(words, input=stdin, text=True, check=True)


@dataclass(frozen=True)
class Source:
    """A file of assembly, and what LLVM makes of it."""

    path: Path
    processor: str
    flags: tuple[str, ...] = ()

    @property
    def target(self) -> list[str]:
        return [f"-triple={TRIPLE}", f"-mcpu={self.processor}", *self.flags]

    def derived(self, suffix: str, make: Callable[[Path], object]) -> Path:
        status = self.path.stat()
        return cached(f"{self.path.stem}-{status.st_size}-{status.st_mtime_ns}{suffix}", make)

    def object(self) -> Path:
        return self.derived(".o", lambda out: run("llvm-mc-22", *self.target, "-filetype=obj", self.path, "-o", out))

    def encodings(self) -> list[str]:
        """Each instruction's bytes as text. One that waits for a symbol holds zeros in its place."""
        listing = self.derived(
            ".txt", lambda out: run("llvm-mc-22", *self.target, "-show-encoding", self.path, "-o", out)
        )
        return [text.replace("A", "0x00") for text in re.findall(r"; encoding: \[(.*)\]", listing.read_text())]

    def hexadecimal(self) -> Path:
        return self.derived(".hex", lambda out: out.write_text("\n".join(self.encodings()) + "\n"))

    def code(self) -> Path:
        """The instructions alone, without padding or data."""
        return self.derived(
            ".bin", lambda out: out.write_bytes(bytes.fromhex(re.sub("0x|,", "", "".join(self.encodings()))))
        )


def compiled(name: str, processor: str, opencl: Callable[[], str]) -> Source:
    flags = f"-x cl -cl-std=CL2.0 -cl-no-stdinc -nogpulib -w -O2 -S -target {TRIPLE} -mcpu={processor} - -o".split()
    return Source(cached(f"{name}.s", lambda out: run("clang-22", *flags, out, stdin=opencl())), processor)


def large_source(processor: str) -> Source:
    """About 300,000 instructions."""
    return compiled(f"large-{processor}", processor, lambda: programs.opencl(1, 400, range(2, 40)))


def single_kernel(seed: int, statements: int) -> Source:
    return compiled(
        f"kernel-{seed}-{statements}", "gfx942", lambda: programs.opencl(seed, 1, range(statements, statements + 1))
    )


def small_source() -> Source:
    """One kernel, of 1,001 instructions from clang 22.1."""
    return single_kernel(0, 37)


def macro_source() -> Source:
    return Source(cached("macros.s", lambda out: out.write_text(programs.macro_kernel(1, 1000))), "gfx942")


def renamed_copies(folder: str, originals: Callable[[], list[Path]]) -> list[Path]:
    """KERNEL_COUNT files, each a copy of a source or an object whose kernel has a name of its own."""

    def make(out: Path) -> None:
        out.mkdir(exist_ok=True)
        paths = originals()
        for number in range(KERNEL_COUNT):
            path, name = paths[number % len(paths)], programs.kernel_name(number)
            (out / name).with_suffix(path.suffix).write_bytes(
                path.read_bytes().replace(programs.kernel_name(0).encode(), name.encode())
            )

    return sorted(cached(folder, make).iterdir())


def many_sources() -> list[Path]:
    return renamed_copies("sources", lambda: [single_kernel(seed, SMALL).path for seed in range(10)])


def many_objects(statements: int) -> list[Path]:
    return renamed_copies(
        f"objects-{statements}", lambda: [single_kernel(seed, statements).object() for seed in range(4)]
    )


def archive() -> Path:
    """The large kernels, each a code object of its own."""
    return cached("kernels.a", lambda out: run("llvm-ar-22", "rc", out, *many_objects(LARGE)))


def library() -> Path:
    """The large kernels as one code object."""
    return cached("kernels.co", lambda out: run("ld.lld-22", "-shared", *many_objects(LARGE), "-o", out))


def largest_sources_in(folder: Path) -> Iterator[Source]:
    """The two largest files in a folder of compiler output, which must name their processor."""
    for path in sorted(folder.glob("*.s"), key=lambda path: path.stat().st_size)[-2:]:
        target = re.search(r'\.amdgcn_target ".*--(gfx\w+)', path.read_text())
        if not target:
            raise SystemExit(f"{path} has no .amdgcn_target")
        yield Source(path, target[1])


def sample(paths: Iterator[Path], count: int) -> list[Path]:
    """So many, evenly spread."""
    ordered = sorted(paths)
    return ordered[:: max(1, len(ordered) // count)][:count]


def hipblaslt_sources(checkout: Path) -> list[Source]:
    flags = ("-mattr=+wavefrontsize64", "--amdhsa-code-object-version=4")
    return [Source(path, "gfx942", flags) for path in sample(checkout.glob("**/CustomKernels/*_gfx942.s"), 12)]


def miopen_sources(checkout: Path, pattern: str, *flags: str) -> list[Source]:
    folder = checkout / "src/kernels"
    common = (f"-I{folder}", "--defsym=ROCM_METADATA_VERSION=5", *flags)
    return [Source(path, "gfx942", (*common, f"-I{path.parent}")) for path in sample(folder.glob(pattern), 12)]


def miopen_winograd(checkout: Path) -> list[Source]:
    flags = ("--defsym=FORCE_CACHE_BYPASS_ON_STORE=0", "-mattr=-xnack")
    return miopen_sources(checkout, "Conv_Winograd_v30_3_1_*.s", *flags)


def miopen_igemm(checkout: Path) -> list[Source]:
    return miopen_sources(checkout, "dynamic_igemm/igemm_gtc_xdlops_nhwc_gfx940/*/*.s")
