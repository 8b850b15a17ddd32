"""gfxmc info."""

import json
import re

from containers import BinaryCase, bundle, kernel
from harness import needs

GEMM = "_Z4gemmI3VecIfEEvPT_"
METADATA = f"""
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {{.name: {GEMM}, .symbol: {GEMM}.kd, .kernarg_segment_size: 12, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 48, .wavefront_size: 64, .sgpr_count: 14,
     .vgpr_count: 130, .agpr_count: 30, .vgpr_spill_count: 3, .sgpr_spill_count: 1, .max_flat_workgroup_size: 256,
     .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global,
               .type_name: float*, .name: out}},
             {{.offset: 8, .size: 4, .value_kind: by_value}}]}}
.end_amdgpu_metadata
"""
GEMM_SOURCE = kernel(GEMM, "s_nop 0\ns_endpgm", ".amdhsa_accum_offset 100\n.amdhsa_private_segment_fixed_size 48", 130)


class Info(BinaryCase):
    def kernels(self, *arguments: str) -> list[dict]:
        report = json.loads(self.gfxmc("info", "--json", *arguments))
        return [found for code_object in report["code_objects"] for found in code_object["kernels"]]

    def test_table(self) -> None:
        bare = kernel("bare", settings=".amdhsa_accum_offset 4\n.amdhsa_group_segment_fixed_size 40000")
        self.code_object("k.co", GEMM_SOURCE + bare + METADATA, "gfx90a")
        demangled = "void gemm<Vec<float>>(Vec<float>*)"
        self.assertEqual(
            self.gfxmc("info", "--args", "k.co").splitlines(),
            [
                "k.co: gfx90a, code object version 6, 2 kernels",
                "  VGPRs AGPRs SGPRs    LDS Scratch  Spills Wave    Code Occupancy Limit           Kernel",
                f"    130    30    14      0      48     3/1   64       8      3/8  VGPRs           {demangled}",
                "    Offset  Size  Argument",
                "         0     8  global_buffer: global float* out",
                "         8     4  by_value",
                "      8     4    16  40000       0       -   64       4      4/8  LDS             bare",
            ],
        )
        self.assertEqual(self.kernels("-a", "k.co.o"), self.kernels("-a", "k.co"))
        self.assertIn(f" {GEMM}\n", self.gfxmc("info", "--mangled", "k.co"))
        self.assertIn(demangled, self.gfxmc("info", "--kernel", "void gemm<*>", "k.co"))

    def test_metadata_of_each_linked_object(self) -> None:
        self.assemble("a.o", (GEMM_SOURCE + METADATA).replace(GEMM, "other"), "gfx90a")
        self.assemble("b.o", GEMM_SOURCE + METADATA, "gfx90a")
        self.link("k.co", "a.o", "b.o")
        self.assertEqual([(k["name"], k["vgpr_spills"]) for k in self.kernels("k.co")], [("other", 3), (GEMM, 3)])

    def test_wave_sizes(self) -> None:
        self.assemble("a.o", kernel("narrow"), "gfx1100")
        self.assemble("b.o", kernel("wide"), "gfx1100", "-mattr=+wavefrontsize64")
        self.link("k.co", "a.o", "b.o")
        self.assertEqual([(k["name"], k["wave_size"]) for k in self.kernels("k.co")], [("narrow", 32), ("wide", 64)])

    def test_patterns(self) -> None:
        gemm = self.code_object("a.co", GEMM_SOURCE, "gfx90a")
        self.write("fat", bundle({"gfx900": self.code_object("b.co", kernel("copy")), "gfx90a": gemm}))
        for pattern in ("*gemm<*", "_Z4*", GEMM):
            self.assertEqual([found["name"] for found in self.kernels("fat", "-k", pattern)], [GEMM])
        self.assertNotIn("gfx900", self.gfxmc("info", "fat", "-k", "*gemm*"))
        self.assertIn("no kernel matches 'gemm'", self.refused("info", "fat", "-k", "gemm", "-o", "report"))

    def test_names_stay_text(self) -> None:
        content = self.code_object("k.co", kernel("placeholder"))
        self.write("k.co", content.replace(b"placeholder", b'a"\\\n\x1b\xff\xc3\xa9\xed\xa0\x80'))
        self.assertEqual(self.kernels("k.co")[0]["name"], 'a"\\\n\x1b\ufffd\xe9\ufffd\ufffd\ufffd')
        self.assertIn('a"\\\\x0a\\x1b', self.gfxmc("info", "k.co"))

    def test_long_and_explosive_names(self) -> None:
        long = "_Z1fI" + "3Foo" * 1000 + "Evv"
        explosive = "_Z1f1A" + "".join(f"S_IS{i}_S{i}_E" for i in ["", *"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"])
        self.code_object("k.co", kernel(long) + kernel(explosive))
        names = [found["demangled_name"] for found in self.kernels("k.co")]
        self.assertEqual(names, [f"void f<{', '.join(['Foo'] * 1000)}>()", explosive])

    def test_goes_on_after_a_bad_file(self) -> None:
        self.code_object("k.co", kernel("copy"))
        self.write("bad", "text")
        self.assertIn("bad: error: ", self.refused("info", "bad", "k.co"))

    @needs("llc-22")
    def test_agrees_with_the_compiler(self) -> None:
        def function(vgprs: int, lds: int, size: int) -> str:
            name = f"k{vgprs}_{lds}_{size}"
            return f"""
@{name}.lds = internal addrspace(3) global [{lds} x i8] poison
define amdgpu_kernel void @{name}() "amdgpu-flat-work-group-size"="{size},{size}" {{
  call void asm sideeffect "; $0", "s,~{{v{vgprs}}}"(ptr addrspace(3) @{name}.lds)
  ret void
}}"""

        source = "".join(function(v, lds, size) for v in (3, 63, 100) for lds in (4, 16384) for size in (64, 256))
        for cpu in ("gfx803", "gfx908", "gfx942", "gfx1030", "gfx1201"):
            text = self.tool("llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", stdin=source).decode()
            self.assemble("k.o", text, cpu)
            for key, label in (("occupancy", "Occupancy"), ("lds", "LDSByteSize"), ("sgprs", "TotalNumSgprs")):
                wanted = [int(number) for number in re.findall(rf"; {label}: (\d+)", text)]
                self.assertEqual([found[key] for found in self.kernels("k.o")], wanted, (cpu, key))
