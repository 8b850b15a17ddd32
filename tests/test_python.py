"""The Python package, over the library of this build."""

import contextlib
import ctypes
import importlib
import io
import json
import pickle
import re
import shutil
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from containers import archive, bundle
from harness import BUILD, ROOT, Case

STAGE = tempfile.TemporaryDirectory()
shutil.copytree(ROOT / "python/gfxmc", f"{STAGE.name}/gfxmc")
shutil.copy(BUILD / "libgfxmc.so", f"{STAGE.name}/gfxmc")
sys.path.insert(0, STAGE.name)
gfxmc = importlib.import_module("gfxmc")
tearDownModule = STAGE.cleanup

SAXPY = ROOT / "examples/saxpy-gfx942.s"
SAXPY_RDNA = ROOT / "examples/saxpy-gfx1100.s"
ENDPGM = bytes.fromhex("000081bf")


def raw(source, **options):
    return gfxmc.assemble(source, "gfx942", output="raw", **options)


class Declarations(Case):
    """The C compiler holds each declaration in _c.py against the headers."""

    def compile(self, lines):
        self.write("a.c", "#include <gfxmc/gfxmc.h>\n" + "\n".join(lines))
        self.tool("cc", "-fsyntax-only", "-Werror=missing-field-initializers", f"-I{ROOT}/include", "a.c")

    def test_structures_have_the_same_layout(self):
        lines = []
        for name, structure in vars(gfxmc._c).items():
            if ctypes.Structure in getattr(structure, "__bases__", ()):
                c_name = "gfxmc" + re.sub("([A-Z])", r"_\1", name).lower()
                lines.append(f"_Static_assert(sizeof({c_name}) == {ctypes.sizeof(structure)});")
                values = []
                for field, type_ in structure._fields_:
                    place = getattr(structure, field)
                    lines.append(f"_Static_assert(offsetof({c_name}, {field}) == {place.offset});")
                    lines.append(f"_Static_assert(sizeof(({c_name} *)0)->{field} == {place.size});")
                    values.append("{0}" if issubclass(type_, ctypes.Structure | ctypes.Array) else "0")
                lines.append(f"{c_name} no_field_hides_in_the_padding_of_{name} = {{{', '.join(values)}}};")
        self.assertGreater(len(lines), 300)
        self.compile(lines)

    def test_constants_have_the_same_values(self):
        c = gfxmc._c
        values = {name: value for name, value in vars(c).items() if name.isupper() and isinstance(value, int)}
        for prefix, names in (("", c.SEVERITIES), ("FLOW_", c.FLOWS), ("", c.OPERAND_KINDS)):
            values |= {prefix + name.upper(): value for value, name in enumerate(names)}
        self.compile(f"_Static_assert(GFXMC_{name} == {value});" for name, value in values.items())

    def test_functions_have_as_many_parameters(self):
        headers = "".join(path.read_text() for path in ROOT.glob("include/gfxmc/*.h"))
        declared = dict(re.findall(r"^GFXMC_API [^(]*?(\w+)\((.*?)\);", headers, re.MULTILINE | re.DOTALL))
        functions = [value for value in vars(gfxmc._c).values() if isinstance(value, gfxmc._c._library._FuncPtr)]
        self.assertGreater(len(functions), 20)
        for function in functions:
            parameters = declared[function.__name__]
            self.assertEqual(len(function.argtypes), parameters.count(",") + (parameters != "void"), function.__name__)


class Assembling(Case):
    def command_output(self, *flags):
        self.gfxmc("as", *flags, "-o", "out")
        return self.read("out")

    def test_the_bytes_are_the_commands(self):
        want = self.command_output(SAXPY)
        for source in (SAXPY, SAXPY.read_text(), SAXPY.read_bytes(), bytearray(SAXPY.read_bytes())):
            self.assertEqual(gfxmc.assemble(source), want)
        self.assertEqual(gfxmc.assemble(SAXPY, "gfx942"), want)
        source = self.write("a.s", "v_add_co_u32 v0, vcc, v1, tile\n.quad big")
        flags = ("-mcpu=gfx1100", "-mwavefrontsize64", "--defsym=tile=-3", "--defsym=big=0xffffffffffffffff", "-c")
        options = {"defines": {"tile": -3, "big": 2**64 - 1}, "output": "object"}
        self.assertEqual(
            gfxmc.assemble(source, "gfx1100", features=["+wavefrontsize64"], code_object_version=5, **options),
            self.command_output(source, *flags, "-mcode-object-version=5"),
        )
        self.assertEqual(
            gfxmc.assemble(source, gfxmc.Target("gfx1100", "+wavefrontsize64"), triple="amdgcn--amdpal", **options),
            self.command_output(source, *flags, "--target=amdgcn--amdpal"),
        )
        self.assertIn(b".debug_line", gfxmc.assemble(SAXPY, debug=True))
        self.assertEqual((raw("s_endpgm"), raw("")), (ENDPGM, b""))

    def test_an_error_carries_its_diagnostics(self):
        source = '.warning "first"\n  s_mov_b32 s0, v1 ; \u00e9\n'
        with self.assertRaises(gfxmc.Error) as caught:
            gfxmc.assemble(source, "gfx942", name="<stdin>")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual(
            [(said.severity, said.file, said.line, said.column) for said in error.diagnostics],
            [("warning", "<stdin>", 1, 1), ("error", "<stdin>", 2, 17)],
        )
        self.assertEqual(f"{error}\n", self.refused("as", "-mcpu=gfx942", "-", stdin=source))

    def test_wrong_arguments_are_refused(self):
        for exception, message, call in (
            (gfxmc.Error, "did you mean", lambda: gfxmc.assemble("", "gfx949")),
            (gfxmc.Error, "xnack", lambda: gfxmc.Target("gfx942", "+xnak")),
            (gfxmc.Error, "undefined", lambda: gfxmc.assemble(".data\n.quad nowhere", "gfx942")),
            (gfxmc.Error, "cannot find the file", lambda: raw(f'.include "{SAXPY}"')),
            (gfxmc.Error, "<binary>", lambda: gfxmc.info(b"rubbish")),
            (gfxmc.Error, "<object 0>", lambda: gfxmc.link([b"rubbish"])),
            (ValueError, "null", lambda: gfxmc.assemble("", "gfx942\0x")),
            (ValueError, "output", lambda: gfxmc.assemble("", output="elf")),
            (ValueError, "4, 5 or 6", lambda: raw("", code_object_version=2**32 + 5)),
            (OverflowError, "64 bits", lambda: raw("", defines={"a": 2**64})),
            (TypeError, "int", lambda: raw(3)),
            (TypeError, "a target is", lambda: gfxmc.assemble("", 942)),
            (TypeError, "Path", lambda: gfxmc.disassemble("kernel.hsaco")),
            (TypeError, "list", lambda: gfxmc.link(b"object")),
            (FileNotFoundError, "absent", lambda: gfxmc.assemble(Path("absent.s"))),
        ):
            self.assertRaisesRegex(exception, message, call)

    def test_warnings_reach_the_caller(self):
        source = '.macro m\n.warning "careful"\n.endm\nm\n.warning "again"\ns_endpgm'
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertEqual(raw(source), ENDPGM)
        self.assertEqual({(warning.category, warning.filename) for warning in caught}, {(gfxmc.InputWarning, __file__)})
        severities = [[said.severity for said in warning.message.diagnostics] for warning in caught]
        self.assertEqual(severities, [["warning", "note"], ["warning"]])
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertRaisesRegex(gfxmc.InputWarning, "careful", raw, source)

    def test_print_goes_to_sys_stdout(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            raw('.print "hello"')
        self.assertEqual(printed.getvalue(), "hello\n")

    def test_includes_come_from_memory_or_from_folders(self):
        source = '.include "a.inc"\n.incbin "b.bin"'
        files = {"a.inc": ".byte 1", "b.bin": b"\0\2"}
        self.assertEqual(raw(source, includes=files), b"\1\0\2")
        self.assertEqual(raw(source, includes=files.get), b"\1\0\2")
        self.write("one/a.inc", '.include "sub/c.inc"')
        self.write("one/sub/c.inc", '.include "d.inc"')
        self.write("one/sub/d.inc", ".byte 3")
        self.assertEqual(raw(source, includes={"b.bin": b"\4"}, include_dirs=[self.folder / "one"]), b"\3\4")
        self.assertEqual(raw(self.folder / "one/a.inc"), b"\3")

    def test_a_callbacks_exception_is_raised(self):
        for exception in (KeyError, KeyboardInterrupt):

            def fail(name, exception=exception):
                raise exception(name)

            self.assertRaisesRegex(exception, "a.inc", raw, '.include "a.inc"', includes=fail)

    def test_a_signal_while_c_runs_is_not_lost(self):
        # The includer is the C function raise(), so the handler first runs as the callback for the error is entered.
        script = """if True:
            import ctypes, gfxmc, os, signal
            from gfxmc import _c, _call, _values
            call, options = _call.Call(), _c.AssembleOptions()
            options.reporter = call.reporter
            options.target = gfxmc.Target("gfx942")._pointer
            options.includer = _c.Includer(ctypes.cast(getattr(ctypes.CDLL(None), "raise"), _c.Open), signal.SIGINT)
            try:
                call.take_bytes(_c.assemble, _values.as_input('.include "a"', "a.s"), options)
            except KeyboardInterrupt:
                print("interrupted")
        """
        done = self.run_program("env", f"PYTHONPATH={STAGE.name}", sys.executable, "-c", script)
        self.assertEqual((done.stdout, done.stderr), (b"interrupted\n", b""))

    def test_threads_keep_their_results_apart(self):
        def work(number):
            try:
                return raw(f'.include "{number}"', includes=lambda name: f".byte {name}")
            except gfxmc.Error as error:
                return error.diagnostics[0].file

        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(work, range(512)))
        self.assertEqual(results, [bytes([number]) for number in range(256)] + [str(n) for n in range(256, 512)])

    def test_linking(self):
        user = gfxmc.assemble(".data\n.quad table", "gfx942", output="object")
        table = gfxmc.assemble(".data\n.globl table\ntable: .long 7", "gfx942", output="object")
        paths = [self.write("user.o", user), self.write("table.a", archive({"table.o": table}))]
        self.gfxmc("link", "-shared", "--build-id", "-s", *paths, "-o", "out")
        self.assertEqual(gfxmc.link([user, paths[1]], build_id=True, strip_all=True), self.read("out"))
        self.assertRaisesRegex(gfxmc.Error, "table", gfxmc.link, [user])
        self.assertIn(b"table", gfxmc.link([user], allow_undefined=True))
        self.assertIn(b"table", gfxmc.link([paths[1]], whole_archive=True))


class Binaries(Case):
    def setUp(self):
        super().setUp()
        self.cdna, self.rdna = gfxmc.assemble(SAXPY), gfxmc.assemble(SAXPY_RDNA)
        self.fat = self.write("fat", bundle({"gfx942": self.cdna, "gfx1100": self.rdna}))

    def test_disassembly_is_the_commands(self):
        self.assertEqual(gfxmc.disassemble(self.fat), self.gfxmc("dis", self.fat))
        self.assertEqual(
            gfxmc.disassemble(self.fat, "gfx942", addresses=True, encodings=True, live=True, kernel="sax*"),
            self.gfxmc("dis", self.fat, "-mcpu=gfx942", "-ab", "--live", "--kernel=sax*"),
        )
        wave64 = gfxmc.Target("gfx1100", "+wavefrontsize64")
        self.assertIn("vcc,", gfxmc.disassemble(gfxmc.encode("v_cmp_eq_u32 vcc, 0, v0", wave64), wave64, raw=True))

    def test_code_objects_and_their_kernels(self):
        found = gfxmc.code_objects(self.fat)
        self.assertEqual([(one.target, one.data) for one in found], [("gfx942", self.cdna), ("gfx1100", self.rdna)])
        self.assertEqual(gfxmc.code_objects(self.fat, "gfx1100"), found[1:])
        (kernel,) = gfxmc.kernels(self.rdna)
        self.assertEqual((kernel.name, kernel.target.processor, kernel.target.wave_size), ("saxpy", "gfx1100", 32))
        self.assertEqual(kernel.code, self.rdna[kernel.offset :][: len(kernel.code)])
        self.assertEqual(b"".join(one.encoding for one in kernel.instructions()), kernel.code)

    def test_a_kernel_is_decoded_in_its_own_wave_size(self):
        source = """k: v_cmp_eq_u32 vcc, 0, v0
            .rodata
            .amdhsa_kernel k
            .amdhsa_next_free_vgpr 1
            .amdhsa_next_free_sgpr 1
            .end_amdhsa_kernel"""
        (kernel,) = gfxmc.kernels(gfxmc.assemble(source, "gfx1010:xnack-", features="+wavefrontsize64"))
        self.assertEqual(repr(kernel.target), "Target('gfx1010:xnack-', ['+wavefrontsize64'])")
        self.assertEqual(kernel.instructions()[0].text, "v_cmp_eq_u32_e32 vcc, 0, v0")

    def test_info_is_the_commands(self):
        documented = json.loads(self.gfxmc("info", "--json", "--args", self.fat))["code_objects"]
        found = gfxmc.info(self.fat)
        self.assertEqual([one.target for one in found], ["gfx942", "gfx1100"])
        for one, code_object in zip(found, documented, strict=True):
            (want,) = code_object["kernels"]
            for name in ("name", "vgprs", "sgprs", "code_size", "kernarg_size", "wave_size", "occupancy"):
                self.assertEqual(getattr(one, name), want[name], name)
            self.assertEqual([argument.offset for argument in one.arguments], [0, 8, 16, 20])

    def test_check_returns_findings_and_raises_for_bad_input(self):
        self.assertEqual(gfxmc.check(self.fat), [])
        source = SAXPY.read_text().replace("s_waitcnt vmcnt(0)", "")
        for given in (source, gfxmc.assemble(source)):
            finding = gfxmc.check(given)[0]
            self.assertEqual(finding[:2] + finding[3:4], ("missing-wait", "error", "saxpy"))
            self.assertEqual(finding.fix.strip(), "s_waitcnt vmcnt(0)")
            self.assertEqual(gfxmc.check(given, allow="missing-*"), [])
        self.assertIn(str(gfxmc.check(source, name="<stdin>")[0]), self.refused("check", stdin=source))
        self.assertRaisesRegex(gfxmc.Error, "nonsense", gfxmc.check, "nonsense", "gfx942")
        self.assertRaises(gfxmc.Error, gfxmc.check, self.cdna[:100])

    def test_the_example_patches_one_instruction(self):
        for binary in (self.cdna, self.rdna):
            self.write("in", binary)
            script = ROOT / "examples/patch_instruction.py"
            self.tool("env", f"PYTHONPATH={STAGE.name}", sys.executable, script, "in", "out")
            want = gfxmc.disassemble(binary).replace("v_fmac_f32", "v_mul_f32")
            self.assertEqual(gfxmc.disassemble(self.read("out")), want)


class Instructions(Case):
    def test_decoding(self):
        add, branch = gfxmc.decode(raw("top: v_add_f32 v1, -|v2|, s3\ns_cbranch_scc1 top"), "gfx942", 0x100)
        self.assertEqual((add.mnemonic, add.text, add.size), ("v_add_f32", "v_add_f32_e64 v1, -|v2|, s3", 8))
        self.assertEqual(add.operands[0], ("dst", "vgpr", 1, 1, False, True, False, ()))
        self.assertEqual(add.operands[1], ("src0", "vgpr", 2, 1, True, False, False, ("neg", "abs")))
        self.assertEqual((add.flow, add.branch_target), ("next", None))
        self.assertEqual((branch.address, branch.flow, branch.branch_target), (0x108, "branch", 0x100))
        self.assertEqual(gfxmc.decode(b"", "gfx942"), [])
        self.assertRaisesRegex(gfxmc.Error, "at 0x4 are no instr", gfxmc.decode, ENDPGM + b"\xff" * 8, "gfx942")
        self.assertRaisesRegex(gfxmc.Error, "at 0x0 are only part", gfxmc.decode, add.encoding[:4], "gfx942")

    def test_encoding(self):
        self.assertEqual(gfxmc.encode("s_endpgm", "gfx942"), ENDPGM)
        self.assertRaisesRegex(gfxmc.Error, "<instruction>:1:15: error", gfxmc.encode, "s_mov_b32 s0, v1", "gfx942")

    def test_targets(self):
        target = pickle.loads(pickle.dumps(gfxmc.Target("fiji")))
        self.assertEqual((target.processor, target.wave_size), ("gfx803", 64))
        self.assertEqual([target.has_instruction(name) for name in ("v_add_f16", "v_pk_add_f16")], [True, False])
        self.assertEqual([target.has_feature(name) for name in ("wavefrontsize64", "mai-insts")], [True, False])

    def test_the_reference_has_every_field_of_the_commands(self):
        def plain(value):
            if hasattr(value, "_asdict"):
                return {name: plain(field) for name, field in value._asdict().items()}
            return [plain(item) for item in value] if isinstance(value, list) else value

        for found, flags in (
            (gfxmc.isa("v_mul_legacy_f32", "image_load"), ("v_mul_legacy_f32", "image_load")),
            (gfxmc.isa("v_sub_f32", target="gfx942"), ("v_sub_f32", "-mcpu=gfx942")),
            (gfxmc.processors(), ("--processors",)),
            (gfxmc.features("xnack"), ("--features", "xnack")),
        ):
            self.assertEqual([plain(found)], list(json.loads(self.gfxmc("isa", "--json", *flags)).values()))
        new = [one.name for one in gfxmc.isa(target="gfx950", without="gfx942")]
        self.assertTrue("v_prng_b32" in new and "v_add_f32" not in new)
        self.assertRaisesRegex(gfxmc.Error, "did you mean", gfxmc.isa, "v_ad_f32")


class Manual(Case):
    def test_its_examples_run(self):
        for page in ("README.md", "docs/python.md"):
            examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
            self.assertTrue(examples, page)
            script = self.write("page.py", "".join(examples))
            self.tool("env", "-C", ROOT, f"PYTHONPATH={STAGE.name}", sys.executable, "-Werror", script)
