"""What users install: the libraries, an installed prefix, the Debian package, a subproject and the Python package."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from harness import BUILD, ROOT, Case, needs

SAXPY = ROOT / "examples/saxpy-gfx942.s"
SCRATCH = tempfile.TemporaryDirectory()
PREFIX = Path(SCRATCH.name, "prefix")
tearDownModule = SCRATCH.cleanup
# The builds that start from nothing are not optimised, to be quick.
QUICK_BUILD = "-DCMAKE_BUILD_TYPE=None"

# Each prints s_endpgm. The first also shows that internal names, gfxmc's and its dependencies', are free for others.
LIBRARY_USER = """
#include <gfxmc/gfxmc.h>
#include <stdio.h>
int job_run, yaml_parser_parse, ZSTD_decompress, isa_text;
int main(void) {
    gfxmc_bytes code;
    gfxmc_text text = {0};
    gfxmc_writer writer = gfxmc_text_writer(&text);
    return gfxmc_assemble_string("s_endpgm", "gfx942", &code, NULL) ||
           gfxmc_disassemble(&(gfxmc_input){"code", code.data, code.size}, NULL, &writer, NULL) || puts(text.data) < 0;
}
"""
CORE_USER = """
#include <gfxmc/core.h>
#include <stdio.h>
int main(void) {
    gfxmc_target target;
    gfxmc_instruction instruction;
    char text[GFXMC_MAX_TEXT];
    return !gfxmc_target_init(&target, "gfx942", NULL) ||
           gfxmc_decode(&target, "\\0\\0\\x81\\xbf", 4, &instruction) != 4 ||
           printf("%.*s", (int)gfxmc_print(&target, &instruction, NULL, text), text) < 0;
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user C)
{find}
foreach(library gfxmc static core)
  add_executable(with-${{library}} $<IF:$<STREQUAL:${{library}},core>,core.c,library.c>)
  target_link_libraries(with-${{library}} gfxmc::${{library}})
endforeach()
add_library(plugin MODULE library.c)
target_link_libraries(plugin gfxmc::static)
gfxmc_add_kernel(kernel SOURCES kernel.s PROCESSOR gfx942 INCLUDE_DIRECTORIES "my headers" DEFINITIONS tile=7)
"""


def setUpModule():
    subprocess.run(["cmake", "--install", BUILD, "--prefix", PREFIX], stdout=subprocess.DEVNULL, check=True)


class PackageCase(Case):
    timeout = 900

    def setUp(self):
        super().setUp()
        self.write("library.c", LIBRARY_USER)
        self.write("core.c", CORE_USER)

    def text(self, *command):
        return self.tool(*command).decode()

    def build(self, source, *flags):
        self.tool("cmake", "-S", source, "-B", "build", *flags)
        self.tool("cmake", "--build", "build", "--parallel", os.cpu_count())

    def check_command(self, command):
        self.tool(command, "as", SAXPY, "-o", "saxpy.hsaco")
        self.assertIn("v_fmac_f32", self.text(command, "dis", "saxpy.hsaco"))

    def check_pkg_config(self, prefix, package, source, *static):
        (folder,) = prefix.glob("lib*/**/pkgconfig")
        flags = self.text("env", f"PKG_CONFIG_PATH={folder}", "pkg-config", "--cflags", "--libs", *static, package)
        self.tool("cc", *static, source, *flags.split(), "-o", "user")
        self.assertIn("s_endpgm", self.text("env", f"LD_LIBRARY_PATH={folder.parent}", "./user"))

    def check_project(self, find, *flags):
        self.write("CMakeLists.txt", PROJECT.format(find=find))
        self.write("kernel.s", '.include "body.inc"')
        self.write("my headers/body.inc", "s_nop tile")
        self.build(".", *flags)
        for library in ("gfxmc", "static", "core"):
            self.assertIn("s_endpgm", self.text(f"build/with-{library}"))
        self.assertIn("s_nop 7", self.gfxmc("dis", "build/kernel.hsaco"))
        self.write("my headers/body.inc", "s_sleep tile")
        self.tool("cmake", "--build", "build", "--target", "kernel")
        self.assertIn("s_sleep 7", self.gfxmc("dis", "build/kernel.hsaco"))


class Libraries(PackageCase):
    def global_names(self, library, *flags):
        listing = self.text("nm", "--extern-only", "--defined-only", *flags, BUILD / library)
        return set(re.findall(r"^\w+ \w (\S+)", listing, re.MULTILINE))

    def test_they_show_the_names_in_the_headers_and_no_other(self):
        def declared(pattern):
            headers = "".join(path.read_text() for path in ROOT.glob(f"include/gfxmc/{pattern}"))
            return set(re.findall(r"^GFXMC_API [^(]*?(gfxmc_\w+)\(", headers, re.MULTILINE))

        self.assertEqual(self.global_names("libgfxmc.so", "--dynamic"), declared("*.h"))
        self.assertEqual(self.global_names("libgfxmc.a"), declared("*.h"))
        self.assertEqual(self.global_names("libgfxmc-core.a"), declared("core.h") | declared("version.h"))

    def test_the_shared_one_has_a_soname_and_few_needs(self):
        dynamic = self.text("readelf", "--dynamic", BUILD / "libgfxmc.so")
        self.assertRegex(dynamic, r"soname: \[libgfxmc\.so\.\d")
        self.assertLessEqual(set(re.findall(r"library: \[lib(\w+)", dynamic)), {"c", "pthread", "elf"})


class Prefix(PackageCase):
    def test_the_command_and_its_links(self):
        self.check_command(PREFIX / "bin/gfxmc")
        self.assertEqual(self.text(PREFIX / "bin/gfxmc-mc", "--help"), self.gfxmc("mc", "--help"))

    @needs("pkg-config")
    def test_pkg_config(self):
        self.check_pkg_config(PREFIX, "gfxmc", "library.c")
        self.check_pkg_config(PREFIX, "gfxmc-core", "core.c")

    @needs("pkg-config")
    def test_pkg_config_for_a_static_program(self):
        if self.text("pkg-config", "--modversion", "libelf") == "0.192\n":
            self.skipTest("no program can link the static libelf 0.192 as it is")
        self.check_pkg_config(PREFIX, "gfxmc", "library.c", "--static")

    def test_the_readmes_program(self):
        (program,) = re.findall(r"```c\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        self.tool("cc", self.write("jit.c", program), f"-I{PREFIX}/include", BUILD / "libgfxmc.a", "-lelf", "-pthread")
        self.assertRegex(self.text("./a.out"), r"^[1-9]\d+ bytes")

    def test_find_package(self):
        self.check_project("find_package(gfxmc REQUIRED)", f"-DCMAKE_PREFIX_PATH={PREFIX}")

    def test_the_installed_cmake_example(self):
        self.build(PREFIX / "share/doc/gfxmc/examples/cmake", f"-DCMAKE_PREFIX_PATH={PREFIX}", "-Werror=dev")
        self.gfxmc("as", SAXPY, "-o", "want")
        self.assertEqual(self.read("build/saxpy-gfx942.hsaco"), self.read("want"))

    @needs("groff")
    def test_the_manual_page_has_all_of_the_help(self):
        done = self.run_program("groff", "-man", "-ww", "-Tascii", "-P-cbou", PREFIX / "share/man/man1/gfxmc.1")
        self.assertEqual(done.stderr, b"")
        page = "".join(done.stdout.decode().split())
        for link in PREFIX.glob("bin/gfxmc-*"):
            for line in re.findall("^  .*", self.text(link, "--help"), re.MULTILINE):
                self.assertIn("".join(line.split()), page)

    def complete(self, shell, setup, typed):
        """What an interactive shell makes of each line after a tab. The line then runs with echo before it."""
        self.write("kernel.s", "")
        keys = setup + "\n" + "".join(f"{line}\t\1echo RESULT \n" for line in typed) + "exit\n"
        path = f"PATH={PREFIX}/bin:{os.environ['PATH']}"
        terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
        shown = self.tool("env", path, "TERM=dumb", "HOME=.", sys.executable, "-c", terminal, *shell, stdin=keys)
        return re.findall(r"^RESULT (.*?)\r", shown.decode(errors="replace"), re.MULTILINE)

    def check_completion(self, shell, setup):
        cases = {
            "gfxmc obj": "gfxmc objdump",
            "gfxmc mc -show-e": "gfxmc mc -show-encoding",
            "gfxmc-link a.o --gc": "gfxmc-link a.o --gc-sections",
            "gfxmc as -mcpu=gfx95": "gfxmc as -mcpu=gfx950",
            "gfxmc dis --mcpu gfx95": "gfxmc dis --mcpu gfx950",
            "gfxmc as ker": "gfxmc as kernel.s",
            "gfxmc info --output=ker": "gfxmc info --output=kernel.s",
        }
        self.assertEqual(self.complete(shell, setup, cases), list(cases.values()))

    @needs("bash")
    def test_bash_completes(self):
        self.check_completion(["bash", "--norc"], f". {PREFIX}/share/bash-completion/completions/gfxmc")

    @needs("zsh")
    def test_zsh_completes(self):
        setup = f"fpath+={PREFIX}/share/zsh/site-functions; autoload compinit; compinit -Du; bindkey -e"
        self.check_completion(["zsh", "-f"], setup)


class Debian(PackageCase):
    @needs("dpkg-deb", "dpkg-shlibdeps", "pkg-config")
    def test_the_package_holds_a_working_installation(self):
        self.tool("cpack", "--config", BUILD / "CPackConfig.cmake")
        (package,) = self.folder.glob("gfxmc_*.deb")
        depends = self.text("dpkg-deb", "--field", package, "Depends")
        self.assertRegex(depends, r"^libc6 \(.*\), libelf1\w* \(.*\)$")
        self.tool("dpkg-deb", "--extract", package, "root")
        usr = self.folder / "root/usr"
        self.check_command(usr / "bin/gfxmc")
        self.check_pkg_config(usr, "gfxmc", "library.c")
        self.check_project("find_package(gfxmc REQUIRED)", f"-DCMAKE_PREFIX_PATH={usr}")
        for path in ("man/man1/gfxmc.1.gz", "zsh/vendor-completions/_gfxmc", "doc/gfxmc/copyright"):
            self.assertTrue((usr / "share" / path).is_file(), path)


class Source(PackageCase):
    def test_a_subproject_gives_the_same_targets_and_changes_nothing(self):
        find = (
            f"include(FetchContent)\nFetchContent_Declare(gfxmc SOURCE_DIR {ROOT})\nFetchContent_MakeAvailable(gfxmc)"
        )
        self.check_project(find, QUICK_BUILD)
        self.assertIn(b"CMAKE_BUILD_TYPE:STRING=None\n", self.read("build/CMakeCache.txt"))
        self.assertNotIn("test", self.text("cmake", "--build", "build", "--target", "help"))
        self.assertFalse((self.folder / "build/compile_commands.json").exists())
        self.tool("cmake", "--install", "build", "--prefix", "prefix")
        self.assertFalse((self.folder / "prefix").exists())

    @needs("pkg-config")
    def test_the_core_builds_where_no_library_can_be_found(self):
        nowhere = ("-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY")
        self.build(ROOT, "-DGFXMC_CORE_ONLY=ON", QUICK_BUILD, *nowhere)
        self.tool("cmake", "--install", "build", "--prefix", "prefix")
        self.check_pkg_config(self.folder / "prefix", "gfxmc-core", "core.c")


class Python(PackageCase):
    def setUp(self):
        super().setUp()
        self.tool(sys.executable, "-m", "venv", "venv")

    def pip(self, *arguments, cmake_flags=""):
        self.tool("env", f"CMAKE_ARGS={cmake_flags}", "venv/bin/pip", *arguments, "--no-index", "--no-cache-dir")

    def check_installation(self):
        self.check_command("venv/bin/gfxmc")
        self.assertEqual(self.read("venv/bin/gfxmc")[:4], b"\x7fELF")
        script = f"import gfxmc; print(gfxmc.disassemble(gfxmc.assemble(open('{SAXPY}').read(), 'gfx942')), end='')"
        want = self.gfxmc("dis", "saxpy.hsaco").replace("saxpy.hsaco", "<binary>")
        self.assertEqual(self.text("venv/bin/python", "-c", script), want)

    def test_a_wheel(self):
        self.pip("wheel", f"--config-settings=build-dir={BUILD}", ROOT)
        (wheel,) = self.folder.glob("gfxmc-*-py3-none-linux_*.whl")
        with zipfile.ZipFile(wheel) as files:
            self.assertIn("gfxmc/py.typed", files.namelist())
        self.pip("install", wheel)
        self.check_installation()

    @needs("git")
    def test_a_git_url_of_the_source_distribution(self):
        """This shows that both ways in work, for the price of one build."""
        script = "import wheel_backend; print(wheel_backend.build_sdist('.'), end='')"
        name = self.text("env", f"PYTHONPATH={ROOT}/packaging", sys.executable, "-B", "-c", script)
        self.tool("tar", "xf", name)
        git = ("git", "-C", name.removesuffix(".tar.gz"), "-c", "user.name=test", "-c", "user.email=test@localhost")
        for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "All")):
            self.tool(*git, *command)
        self.pip("install", f"git+file://{self.folder}/{git[2]}", cmake_flags=QUICK_BUILD)
        self.check_installation()
