"""The target's directives: kernel descriptors, their arithmetic, and the ELF header."""

import random
import struct

import elf
from harness import GFXMC, HSA, Case, needs

PROCESSORS = [
    "gfx600",
    "gfx700",
    "gfx801",
    "gfx802",
    "gfx900",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1201",
    "gfx1250",
]
UNIFIED = ("gfx90a", "gfx942")


def kernel(code: str = "", name: str = "k", **fields: object) -> str:
    fields = {"next_free_vgpr": 8, "next_free_sgpr": 24} | fields
    lines = "".join(f".amdhsa_{field} {value}\n" for field, value in fields.items() if value is not None)
    return (
        f".text\n.globl {name}\n{name}:\n{code}\ns_endpgm\n.rodata\n.amdhsa_kernel {name}\n{lines}.end_amdhsa_kernel\n"
    )


class Directives(Case):
    def flags(self, processor: str, triple: str = HSA) -> tuple[str, ...]:
        return ("mc", triple, f"-mcpu={processor}", "-filetype=obj", "-o", "a.o")

    def assemble(self, processor: str, source: str, *more: str, triple: str = HSA) -> bytes:
        self.gfxmc(*self.flags(processor, triple), *more, stdin=source)
        return self.read("a.o")

    def descriptor(self, processor: str, source: str) -> bytes:
        return elf.section(self.assemble(processor, source), ".rodata").data

    def same_as_llvm(self, processor: str, source: str, *more: str, triple: str = HSA) -> None:
        self.tool("llvm-mc-22", *self.flags(processor, triple)[1:], *more, stdin=source)
        want = self.read("a.o")
        self.tool(GFXMC, *self.flags(processor, triple), *more, stdin=source)
        self.assertEqual(self.read("a.o"), want, processor)


class Descriptors(Directives):
    def test_fields_land_in_their_bits(self) -> None:
        source = kernel(
            group_segment_fixed_size=4096,
            kernarg_size=24,
            user_sgpr_kernarg_segment_ptr=1,
            next_free_vgpr=70,
            accum_offset=64,
        )
        fields = struct.unpack("<III32xIIIH6x", self.descriptor("gfx942", source))
        self.assertEqual(fields, (4096, 0, 24, 15, 0xAC00C8, 0x84, 8))

    def test_preloaded_arguments_count_as_sgprs(self) -> None:
        source = kernel(next_free_sgpr=0, accum_offset=4, user_sgpr_kernarg_preload_length=11)
        self.assertEqual(self.descriptor("gfx942", source)[48] >> 6, 2)

    def test_a_value_may_be_defined_later(self) -> None:
        late = kernel(
            next_free_vgpr="max(v, 3)", next_free_sgpr="s", reserve_vcc="s > 99", private_segment_fixed_size="v"
        )
        now = kernel(next_free_vgpr=77, next_free_sgpr=50, reserve_vcc=0, private_segment_fixed_size=77)
        self.assertEqual(self.descriptor("gfx900", late + "v = 77\ns = 50\n"), self.descriptor("gfx900", now))

    def test_what_the_hardware_cannot_honour_is_refused(self) -> None:
        for processor, fields, message in (
            ("gfx900", {"user_sgpr_count": 20}, "at most 16 on gfx900"),
            ("gfx1250", {"user_sgpr_count": 33}, "at most 32 on gfx1250"),
            ("gfx1250", {"user_sgpr_kernarg_preload_length": 31, "user_sgpr_queue_ptr": 1}, "33 user SGPRs"),
            ("gfx1250", {"named_barrier_count": 8}, "at most 7"),
            ("gfx900", {"user_sgpr_count": 1, "user_sgpr_queue_ptr": 1}, "enable 2 user SGPRs"),
            ("gfx900", {"next_free_vgpr": 257}, "at most 256"),
            ("gfx900", {"next_free_vgpr": "late * 100"}, "at most 256"),
            ("gfx900", {"ieee_mode": "late"}, "at most 1"),
            ("gfx900", {"ieee_mode": "nowhere"}, "'nowhere' is not defined"),
            ("gfx900", {"kernarg_size": "late"}, "must be known here"),
            ("gfx900", {"next_free_sgpr": -1}, "cannot be negative"),
            ("gfx802", {"next_free_sgpr": 91}, "at most 90"),
            ("gfx900", {"next_free_sgpr": None}, "needs .amdhsa_next_free_sgpr"),
            ("gfx900", {"reserve_xnack_mask": 0}, "does not say xnack-"),
            ("gfx900", {"wavefront_size32": 1}, "gfx900 has no .amdhsa_wavefront_size32"),
            ("gfx900", {"enable_private_segment": 1}, "write .amdhsa_system_sgpr_private_segment_wavefront_offset"),
            ("gfx900", {"iee_mode": 1}, "did you mean '.amdhsa_ieee_mode'?"),
            ("gfx942", {}, "needs .amdhsa_accum_offset"),
            ("gfx942", {"accum_offset": 6}, "multiple of 4"),
            ("gfx942", {"accum_offset": 12}, "past the 8 registers"),
            ("gfx1030", {"wavefront_size32": 1, "shared_vgpr_count": 1}, "only waves of 64"),
        ):
            messages = self.refused(*self.flags(processor), stdin=kernel(**fields) + "late = 3\n")
            self.assertRegex(messages, r"^<stdin>:\d+:\d+: error: ")
            self.assertIn(message, messages)
            self.assertEqual(messages.count("error: "), 1, messages)

    def test_a_block_goes_on_after_an_error(self) -> None:
        messages = self.refused(*self.flags("gfx900"), stdin=kernel(ieee_mode="(", bogus=1, dx10_clamp=1))
        self.assertEqual(messages.count("error: "), 2, messages)

    def test_registers_outside_the_allocation_get_a_warning(self) -> None:
        unified = {"next_free_vgpr": 16, "accum_offset": 4}
        for processor, fields, inside, outside, message in (
            ("gfx900", {}, "v_mov_b32 v7, 0", "v_mov_b32 v40, 0", "v40 lies outside the 8 VGPRs"),
            ("gfx900", {}, "s_mov_b32 s25, 0", "s_mov_b64 s[26:27], 0", "s27 lies outside the 26 SGPRs"),
            ("gfx942", unified, "v_mov_b32 v3, 0", "v_mov_b32 v4, 0", "raise .amdhsa_accum_offset"),
            ("gfx942", unified, "v_accvgpr_write a11, 0", "v_accvgpr_write a12, 0", "the 12 AGPRs"),
            ("gfx1100", {}, "s_mov_b32 s105, 0", "v_mov_b32 v8, 0", "the 8 VGPRs"),
        ):
            self.assemble(
                processor,
                kernel(inside, **fields)
                + kernel(
                    outside,
                    "big",
                    **fields | {"next_free_vgpr": 64, "next_free_sgpr": 64} | ({"accum_offset": 32} if fields else {}),
                ),
            )
            messages = self.warned(*self.flags(processor), stdin=kernel(outside, **fields))
            self.assertTrue(messages.startswith("<stdin>:4:1: warning: "), messages)
            self.assertIn(message, messages)

    def directives_of(self, processor: str) -> list[str]:
        self.assemble(processor, kernel(accum_offset=4 if processor in UNIFIED else None))
        words = self.gfxmc("dis", "a.o").split()
        return [
            word[8:]
            for word in words
            if word.startswith(".amdhsa_") and word[8:] not in ("kernel", "code_object_version")
        ]

    @needs("llvm-mc-22")
    def test_random_descriptors_equal_llvms(self) -> None:
        chance = random.Random(1)
        for processor in PROCESSORS:
            names, source = self.directives_of(processor), ""
            for index in range(40):
                fields: dict[str, object] = {name: chance.randrange(2) for name in chance.sample(names, 20)}
                fields |= {"next_free_vgpr": chance.randrange(128, 230), "next_free_sgpr": chance.randrange(91)}
                fields |= {"user_sgpr_count": chance.choice((None, 16)), "kernarg_size": chance.randrange(8, 999)}
                fields |= {"accum_offset": 4 * chance.randrange(1, 32) if processor in UNIFIED else None}
                fields["shared_vgpr_count"] = None
                late = [
                    n
                    for n in fields
                    if n.startswith(("next", "accum", "float", "reserve", "system", "group")) and fields[n]
                ]
                late = chance.sample(late, min(len(late), index % 5))
                values = "".join(f"k{index}.{name} = {fields[name]}\n" for name in late)
                source += kernel("", f"k{index}", **fields | {name: f"k{index}.{name}" for name in late}) + values
            self.same_as_llvm(processor, source, chance.choice(("-mattr=+cumode", "-mattr=-xnack", "-mattr=+tgsplit")))

    def test_any_bytes_survive_a_round_trip(self) -> None:
        chance = random.Random(2)
        for processor in PROCESSORS:
            source = "".join(kernel("", f"k{i}", accum_offset=4 if processor in UNIFIED else None) for i in range(60))
            raw = bytearray(self.assemble(processor, source))
            start = elf.section(raw, ".rodata").offset
            for i in range(60):
                places = [at for at in range(64) if not 16 <= at < 24] if i < 10 else chance.sample(range(44, 60), 3)
                for at in places:
                    raw[start + 64 * i + at] = chance.randrange(256)
            self.write("b.o", bytes(raw))
            text = self.gfxmc("dis", "b.o")
            self.assertEqual(text.count(".end_amdhsa_kernel"), 60)
            self.assertEqual(self.descriptor(processor, text), elf.section(raw, ".rodata").data, processor)


class Arithmetic(Directives):
    def values(self, processor: str, expressions: str) -> list[int]:
        return list(elf.section(self.assemble(processor, f".byte {expressions}"), ".text").data)

    def test_functions(self) -> None:
        self.assertEqual(
            self.values("gfx90a", "max(-1, 7, 2), or(1, 8), alignto(5, 3), totalnumvgprs(1, 5)"), [7, 9, 6, 9]
        )
        self.assertEqual(self.values("gfx908", "totalnumvgprs(1, 5), occupancy(10, 4, 256, 8, 10, 90, 25)"), [5, 8])
        for processor, want in (
            ("gfx700", [2, 4, 0]),
            ("gfx900", [2, 6, 4]),
            ("gfx942", [6, 6, 6]),
            ("gfx1030", [2, 0, 0]),
        ):
            self.assertEqual(self.values(processor, "extrasgprs(1,0,0), extrasgprs(0,1,0), extrasgprs(0,0,1)"), want)
        self.refused(*self.flags("gfx900"), "-o", "b.o", stdin=".byte alignto(5, 0)")

    @needs("llvm-mc-22")
    def test_occupancy_equals_llvms(self) -> None:
        chance = random.Random(3)
        limits = ((1, 21), (1, 25), (0, 1537), (4, 13), (1, 21), (0, 120), (0, 520))
        calls = [", ".join(str(chance.randrange(*limit)) for limit in limits) for _ in range(2000)]
        self.same_as_llvm("gfx900", "".join(f".byte occupancy({call})\n" for call in calls))


class Others(Directives):
    def test_the_source_may_name_the_target(self) -> None:
        self.gfxmc(
            "as",
            "-c",
            "-",
            "-o",
            "a.o",
            stdin='.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"\n.amdhsa_code_object_version 5',
        )
        self.assertEqual((self.read("a.o")[7:9], self.read("a.o")[48:52]), (b"\x40\x03", b"\x3f\x0e\0\0"))

    def test_errors_name_the_cause(self) -> None:
        for source, message in (
            ('.amdgcn_target "amdgcn-amd-amdhsa--gfx906"', 'set up for "amdgcn-amd-amdhsa--gfx900"'),
            (".amdhsa_code_object_version 3", "from 4 to 6"),
            (".hsa_code_object_isa", "version 2, which is no longer supported; .amdgcn_target replaced it"),
            (".amd_amdgpu_hsa_metadata\nVersion: [1, 0]\n.end_amd_amdgpu_hsa_metadata", ".amdgpu_metadata replaced it"),
            (".amd_kernel_code_t\npriv = 1\n.end_amd_kernel_code_t", "each kernel with .amdhsa_kernel"),
            (".amdhsa_kernel k\n.amdhsa_ieee_mode 1", "has no .end_amdhsa_kernel"),
            (".amdgpu_lds a, 65537", "from 0 to 65536"),
            (".amdgpu_lds a, 4, 12", "power of two"),
            (".gfxmc_mode +cumod", "did you mean 'cumode'?"),
        ):
            messages = self.refused(*self.flags("gfx900"), stdin=source)
            self.assertIn(message, messages)
            self.assertEqual(messages.count("error: "), 1, messages)

    def test_a_mode_holds_until_it_is_changed(self) -> None:
        wide, narrow = "v_cmp_lt_f32_e32 vcc, v1, v2\n", "v_cmp_lt_f32_e32 vcc_lo, v1, v2\n"
        self.refused(*self.flags("gfx1100"), stdin=f".gfxmc_mode +wavefrontsize64\n{narrow}")
        source = f"{narrow}.gfxmc_mode +wavefrontsize64\n{wide}.gfxmc_mode +wavefrontsize32, +cumode\n{narrow}"
        self.assertEqual(elf.section(self.assemble("gfx1100", source), ".text").data, bytes.fromhex("0105227c") * 3)

    @needs("llvm-mc-22")
    def test_other_systems_equal_llvms(self) -> None:
        header = ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\ncompute_pgm_rsrc1_vgprs = late\nis_ptr64 = 1\n"
        header += (
            "kernarg_segment_byte_size = 1 << 40\nworkitem_vgpr_count = late + 1\n.end_amd_kernel_code_t\nlate = 9\n"
        )
        for processor in ("gfx700", "gfx1030"):
            self.same_as_llvm(processor, header + ".amdgpu_lds a, 64, 16\n", triple="-triple=amdgcn-mesa-mesa3d")
        for source in (
            '.amd_amdgpu_pal_metadata 5, 1, 2, 3, 5, 2\n.amd_amdgpu_isa "amdgcn-amd-amdpal--gfx900"\n',
            ".amdgpu_pal_metadata\nz: 1\n.end_amdgpu_pal_metadata\n",
            ".amdgpu_pal_metadata\namdpal.pipelines:\n- .registers: {'0x10 (B)': 1, 9: 2}\n.end_amdgpu_pal_metadata\n",
        ):
            self.same_as_llvm("gfx900", source, triple="-triple=amdgcn-amd-amdpal")
