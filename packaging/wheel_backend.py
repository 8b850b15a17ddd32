"""Builds the Python package with CMake, as PEP 517 asks. It needs no other Python package.

The environment's CMAKE_ARGS go to CMake. The setting build-dir names a build folder to use and keep.
"""

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r'define GFXMC_VERSION "(.*)"', (ROOT / "include/gfxmc/version.h").read_text("utf-8"))[0]
NAME = f"gfxmc-{VERSION}"
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
METADATA = f"""Metadata-Version: 2.1
Name: gfxmc
Version: {VERSION}
Summary: An assembler, disassembler and linker for AMD GPUs
License: MIT
Requires-Python: >=3.10
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

{(ROOT / "docs/python.md").read_text("utf-8")}""".encode()
SOURCES = ["CMakeLists.txt", "LICENSE", "*.md", "pyproject.toml"] + [
    f"{folder}/**/*" for folder in ("cmake", "docs", "examples", "include", "isa", "packaging", "python", "src")
]

Settings = dict[str, str] | None


def cmake(*arguments: str | Path) -> None:
    if not shutil.which("cmake"):
        raise SystemExit("Building gfxmc needs CMake, a C compiler and some libraries: see docs/installing.md")
    subprocess.run(["cmake", *arguments], check=True)


def native_files(settings: Settings) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        build, prefix = ROOT / (settings or {}).get("build-dir", f"{scratch}/build"), Path(scratch, "prefix")
        cmake("-S", ROOT, "-B", build, *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        cmake("--build", build, "--parallel", jobs, "--target", "gfxmc", "gfxmc-shared")
        for component in ("command", "library"):
            cmake("--install", build, "--prefix", prefix, "--component", component, "--strip")
        return {
            "gfxmc/libgfxmc.so": next(prefix.rglob(f"libgfxmc.so.{VERSION}")).read_bytes(),
            f"{NAME}.data/scripts/gfxmc": (prefix / "bin/gfxmc").read_bytes(),
        }


def metadata_files() -> dict[str, bytes]:
    files = {
        "METADATA": METADATA,
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: gfxmc\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode(),
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
        "NOTICE": (ROOT / "packaging/NOTICE").read_bytes(),
    }
    return {f"{NAME}.dist-info/{name}": data for name, data in files.items()}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: Settings = None) -> str:
    Path(metadata_directory, f"{NAME}.dist-info").mkdir(parents=True, exist_ok=True)
    for name, data in metadata_files().items():
        Path(metadata_directory, name).write_bytes(data)
    return f"{NAME}.dist-info"


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None) -> str:
    native = native_files(config_settings)
    modules = [*sorted(ROOT.glob("python/gfxmc/*.py")), ROOT / "python/gfxmc/py.typed"]
    files = {f"gfxmc/{path.name}": path.read_bytes() for path in modules} | native | metadata_files()
    record = f"{NAME}.dist-info/RECORD"
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()
    path = Path(wheel_directory, f"{NAME}-{TAG}.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in native else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path.name


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    sources = [path for pattern in SOURCES for path in sorted(ROOT.glob(pattern)) if path.is_file()]
    files = {str(path.relative_to(ROOT)): path.read_bytes() for path in sources if path.suffix != ".pyc"}
    path = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name, data in (files | {"PKG-INFO": METADATA}).items():
            entry = tarfile.TarInfo(f"{NAME}/{name}")
            entry.size, entry.mtime = len(data), 315532800  # 1980, as in the wheel
            archive.addfile(entry, io.BytesIO(data))
    return path.name
