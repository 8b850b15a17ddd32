"""What the library promises its host: clean headers, its own names, and no hand on the process."""

import re

from c_programs import STRICT, ProgramCase, cached
from harness import BUILD, ROOT, needs

HEADERS = sorted(ROOT.glob("include/gfxmc/*.h"))
DECLARATIONS = "".join(header.read_text() for header in HEADERS)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)

# Streams and files, ways out of the process, the environment, signals, the locale, hidden state, and libiberty's exiting malloc.
FORBIDDEN = re.compile(
    r"(__)?(std(in|out|err)|v?d?printf|puts|putchar|perror|write|read|f?open(at)?(64)?|tmpfile|mk[sd]temp|dlopen"
    r"|_?_?[eE]xit|abort|raise|v?errx?|error|fork|system|exec[lv]\w*|(secure_)?getenv|signal|sigaction"
    r"|setlocale|ctype_to\w+|strn?casecmp|strtok|strerror|s?rand(om)?|mallopt|x(m|c|re)alloc)(_chk|_2)?"
)


class Headers(ProgramCase):
    def compile_each(self, *compiler):
        sources = [self.write(f"{header.stem}.c", f"#include <gfxmc/{header.name}>\n" * 2) for header in HEADERS]
        self.tool(*compiler, *STRICT, "-fsyntax-only", *sources)

    def test_each_compiles_alone_as_c11(self):
        self.compile_each(cached("CMAKE_C_COMPILER"), "-std=c11", "-Wshadow", "-Wconversion", "-Wstrict-prototypes")

    @needs("c++")
    def test_each_compiles_alone_as_cpp_and_gives_c_names(self):
        self.compile_each("c++", "-x", "c++", "-std=c++11", "-Wshadow")
        names = re.findall(r"^GFXMC_API [^(]*?(\w+)\(", DECLARATIONS, re.MULTILINE)
        uses = "".join(f"auto use_{name} = {name};\n" for name in names)
        self.tool("c++", "-std=c++20", *STRICT, "-c", self.write("all.cpp", f"#include <gfxmc/gfxmc.h>\n{uses}"))
        self.assertEqual(set(self.tool("nm", "-uj", "all.o").decode().split()), set(names))

    def test_the_umbrella_includes_the_others(self):
        included = re.findall(r'#include "gfxmc/(.*)"', (ROOT / "include/gfxmc/gfxmc.h").read_text())
        self.assertEqual(sorted([*included, "gfxmc.h"]), [header.name for header in HEADERS])

    def test_every_name_has_the_prefix(self):
        for header in HEADERS:
            code = COMMENT.sub("", header.read_text())
            names = re.findall(r"#define (\w+)", code) + re.findall(r"\b(?:struct|enum) (\w+)", code)
            names += re.findall(r"^(?:}|typedef .*?|GFXMC_API .*?)[ *](\w+)[(;]", code, re.MULTILINE)
            for members in re.findall(r"\benum[^{;]*{(.*?)}", code, re.DOTALL):
                names += re.findall(r"(?:^|,)\s*(\w+)", members)
            self.assertEqual([name for name in names if not name.lower().startswith("gfxmc_")], [], header.name)

    def test_every_declaration_has_a_comment(self):
        for header in HEADERS:
            for paragraph in header.read_text().split("\n\n"):
                if re.search(r"^(GFXMC_API|typedef|enum)", paragraph, re.MULTILINE):
                    self.assertRegex(paragraph, r"\A(/\*|enum {[^}]*/\*)", header.name)

    def test_the_versions_agree(self):
        program = """#include <gfxmc/version.h>
            #include <stdio.h>
            int main(void) {
                printf("%d.%d.%d ", GFXMC_VERSION_MAJOR, GFXMC_VERSION_MINOR, GFXMC_VERSION_PATCH);
                printf("%s %s", GFXMC_VERSION, gfxmc_version());
            }\n"""
        versions = self.tool(self.build(self.write("version.c", program), "gfxmc-core")).decode().split()
        self.assertEqual(versions, [self.gfxmc("--version").split()[1]] * 3)


class Imports(ProgramCase):
    def imports(self, library, *flags):
        return {name.split("@")[0] for name in self.tool("nm", "-uj", *flags, BUILD / library).decode().split()}

    def test_the_library_cannot_print_exit_or_open_a_file(self):
        imports = self.imports("libgfxmc.so", "--dynamic")
        self.assertIn("realloc", imports)
        self.assertEqual(set(filter(FORBIDDEN.fullmatch, imports)), set())

    def test_the_core_does_not_allocate_either(self):
        imports = self.imports("libgfxmc-core.a")
        self.assertIn("strlen", imports)
        self.assertEqual({name for name in imports if FORBIDDEN.fullmatch(name) or name.endswith("alloc")}, set())
