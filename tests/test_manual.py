"""The manual agrees with the product: its C runs, its tables are true, and its links lead somewhere."""

import json
import re

from c_programs import STRICT, ProgramCase, cached
from harness import GFXMC, ROOT, Case, needs

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
HEADERS = {header.name: header.read_text() for header in ROOT.glob("include/gfxmc/*.h")}
SAXPY = ROOT / "examples/saxpy-gfx942.s"


def page(name):
    return (ROOT / "docs" / name).read_text()


def table(text, first_heading):
    """The cells of each row in the table whose first column has this heading."""
    rows = re.search(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def code_in(text):
    return "".join(re.findall(r"^```c\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


USE_THE_LIBRARY_PAGE = r"""
int main(int count, char **words) {
    gfxmc_bytes saxpy = compile(words[count - 1]), none = compile("s_nop"), a, b, linked;
    print_source(saxpy);
    gfxmc_input binary = {"saxpy", saxpy.data, saxpy.size};
    if (none.data || print_occupancy(&binary, "gfx942") || !is_safe(&binary) ||
        make_object(".include \"pause.inc\"\npause tile\nv_cmp_eq_u32 vcc, 0, v0", 7, &a) ||
        make_object("f: ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n.warning \"logged\"", 0, &b) ||
        link_pair(a, b, &linked) || is_safe(&(gfxmc_input){"b", b.data, b.size}))
        return 1;
    print_source(linked);
    gfxmc_bytes_free(&saxpy), gfxmc_bytes_free(&a), gfxmc_bytes_free(&b), gfxmc_bytes_free(&linked);

    gfxmc_target target;
    gfxmc_instruction instruction;
    char text[GFXMC_MAX_TEXT];
    return !gfxmc_target_init(&target, "gfx942", NULL) ||
           !gfxmc_parse(&target, "global_load_dword v1, v[2:3], off offset:16", &instruction, NULL) ||
           !move_result(&target, &instruction, 8) || !gfxmc_print(&target, &instruction, NULL, text) || puts(text) < 0;
}
"""
USE_THE_MOVING_PAGE = r"""
#include <stdio.h>
int main(void) {
    gfxmc_bytes executable;
    gfxmc_text log;
    gfxmc_target target;
    char text[GFXMC_MAX_TEXT];
    if (!make_executable("s_endpgm", "amdgcn-amd-amdhsa--gfx942:xnack-", &executable, &log) ||
        !gfxmc_target_init(&target, "gfx942", NULL) || disassemble_instruction(&target, "\0\0\x81\xbf", 4, text) != 4)
        return 1;
    printf("%.3s %s", (char *)executable.data + 1, text);
    gfxmc_bytes_free(&executable);
}
"""


class Library(ProgramCase):
    def test_the_code_of_its_page_runs(self):
        program = self.build(self.write("page.c", code_in(page("library.md")) + USE_THE_LIBRARY_PAGE))
        done = self.run_program(program, SAXPY.read_text())
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stderr.decode(), r"(?s)^<source>:1:\d+: error: .*\nkernel.s:4:1: warning: logged\n")
        for line in (
            "\tv_fmac_f32_e32 v2, s8, v1",
            "saxpy: 8 waves in a SIMD",
            "missing-wait: insert s_waitcnt lgkmcnt(0)",
            "\ts_sleep 7",
            "global_load_dword v9, v[2:3], off offset:16",
        ):
            self.assertIn(line, done.stdout.decode().splitlines())

    def test_the_code_of_every_page_compiles(self):
        codes = {path.stem: code_in(path.read_text()) for path in PAGES}
        sources = [self.write(f"{name}.c", f"#include <gfxmc/gfxmc.h>\n{code}") for name, code in codes.items() if code]
        self.tool(cached("CMAKE_C_COMPILER"), "-std=c11", *STRICT, "-fsyntax-only", *sources)

    def test_its_page_names_every_function(self):
        for header, text in HEADERS.items():
            for name in re.findall(r"^GFXMC_API [^(]*?(\w+)\(", text, re.MULTILINE):
                self.assertTrue(f"`{name}`" in page("library.md"), f"{name} of {header}")

    def test_every_name_in_the_manual_is_declared(self):
        declared = "".join(HEADERS.values()) + "".join(path.read_text() for path in ROOT.glob("cmake/*"))
        known = set(re.findall(r"\w+", declared + (ROOT / "CMakeLists.txt").read_text()))
        for path in PAGES:
            self.assertEqual(set(re.findall(r"`((?:gfxmc|GFXMC)_\w+)`", path.read_text())) - known, set(), path.name)


class Moving(ProgramCase):
    def test_the_code_of_its_page_runs(self):
        program = self.build(self.write("page.c", code_in(page("moving-from-llvm.md")) + USE_THE_MOVING_PAGE))
        self.assertEqual(self.tool(program), b"ELF s_endpgm")

    @needs("llvm-mc-22", "clang-22", "ld.lld-22", "llvm-objdump-22")
    def test_each_command_does_what_the_one_beside_it_does(self):
        self.write("k.s", SAXPY.read_text())
        self.write("bytes.txt", "0x00,0x00,0x81,0xbf")

        def result(words):
            output = self.tool(*words).replace(b"\t.text\n", b"")
            if "-o" not in words:
                return output
            return self.read("k.o") if words[-1] == "k.o" else self.gfxmc("objdump", "-d", words[-1])

        for theirs, ours in table(page("moving-from-llvm.md"), "LLVM"):
            (tool, *flags), (_, command, *our_flags) = theirs.strip("`").split(), ours.strip("`").split()
            with self.subTest(theirs):
                self.assertEqual(flags, our_flags)
                self.assertEqual(result([f"{tool}-22", *flags]), result([GFXMC, command, *flags]))


class Processors(Case):
    def setUp(self):
        super().setUp()
        self.processors = json.loads(self.gfxmc("isa", "--processors", "--json"))["processors"]
        self.rows = [
            (name, others.split(", ") if others else [], family, *rest)
            for family, names, *rest in table(page("processors.md"), "Family")
            for name, others in re.findall(r"(gfx[\w-]+)(?: \((.*?)\))?", names)
        ]

    def test_the_table_has_each_one_as_it_is(self):
        def row(processor):
            settings = [setting for setting in ("xnack", "sramecc") if f"{setting}-support" in processor["features"]]
            lds = f"{processor['properties']['lds-per-workgroup'] // 1024} KiB"
            return processor["name"], processor["other_names"], str(processor["wave_size"]), ", ".join(settings), lds

        listed = [(name, others, *rest) for name, others, _, *rest in self.rows]
        self.assertEqual(sorted(listed), sorted(map(row, self.processors)))

    def test_each_mode_is_on_where_the_page_says(self):
        modes = {mode.strip("`"): families for mode, _, families in table(page("processors.md"), "Mode")}
        self.assertEqual(
            list(modes), re.findall(r"^mode +(\S+)", (ROOT / "isa/features.isa").read_text(), re.MULTILINE)
        )
        for mode, families in modes.items():
            prefixes = tuple(filter(None, families.split(", ")))
            self.assertEqual(
                {name for name, _, family, *_ in self.rows if family.startswith(prefixes)},
                {processor["name"] for processor in self.processors if mode in processor["features"]},
            )


class Links(Case):
    def test_each_leads_to_a_file_and_a_heading(self):
        def anchors(path):
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

        for path in PAGES:
            prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", path.read_text())
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=path.name, file=file, anchor=anchor):
                    target = path.parent / file if file else path
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
