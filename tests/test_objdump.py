"""gfxmc objdump."""

from containers import BinaryCase, bundle, compressed, host_file, kernel
from harness import needs

# Labels of each kind, branches to all sorts of places, zeros, data among the code, and words that do not decode.
AWKWARD = """
.text
s_nop 0
.globl k
.protected k
.type k,@function
k:
alias:
s_getpc_b64 s[0:1]
s_add_u32 s0, s0, table@rel32@lo+4
s_addc_u32 s1, s1, table@rel32@hi+12
loop:
s_cbranch_scc0 loop
s_branch .Lmiddle
s_branch k
s_branch elsewhere
s_branch 0x7000
s_branch -2000
s_branch -1100
s_call_b64 s[0:1], _Z3fooi
s_cbranch_execz "a b"
.Lmiddle:
buffer_atomic_cmpswap_x2 v[100:103], v[200:201], s[80:83], s100 idxen offen offset:4095 glc slc
.long 0x20401, 0, 0, 0xffffffff, 0, 0, 0xbf800000, 0, 0xbf800000, 0, 0, 0, 0, 0
"a b": s_endpgm
.size k, .-k
.long 0, 0, 0
.type _Z3fooi,@function
_Z3fooi: s_cbranch_scc0 _Z3fooi
s_cbranch_scc0 .Lmiddle
.type constants,@object
constants: .long 0xbf800000, 0x41424344, 3
overlap: .long 0x7e0202ff
last: .long 0xbf800000
.section .text.b,"ax"
s_nop 1
.hidden elsewhere
elsewhere: s_endpgm
.byte 0xff, 0xff
.data
table: .quad k+8, outside-4
.bss
.zero 16
.comm shared, 8, 4
.weak absent
.set number, 5
.section .debug_str
.asciz "text"
"""
FLAGS = [
    "-d",
    "-dr",
    "-dC --no-show-raw-insn --no-leading-addr -r",
    "-dz --show-all-symbols",
    "-d --symbolize-operands",
    "-Dr -j .text -j .bss",
    "-d -j .data",
    "-h -t -r -s",
    "-htC -s -j .data",
    "--disassemble-symbols=alias,elsewhere -r",
    "--disassemble-symbols=foo(int) -C",
    "-d --mcpu=gfx906 --mattr=+xnack",
]


class Objdump(BinaryCase):
    def instructions(self, *arguments: str) -> list[str]:
        lines = self.gfxmc("objdump", *arguments).splitlines()
        return [line.split("//")[0].strip() for line in lines if "//" in line]

    @needs("llvm-objdump-22", "llvm-ar-22")
    def test_same_as_llvm(self) -> None:
        self.code_object("k", AWKWARD)
        self.tool("llvm-ar-22", "rc", "lib.a", "k.o", "k")
        runs = [f"{flags} {name}" for flags in FLAGS for name in ("k.o", "k")]
        runs += ["-dh lib.a k.o", "-TR k", "-drt --start-address=0x14 --stop-address=0x3a k.o"]
        for run in runs:
            with self.subTest(run):
                self.assertEqual(
                    self.gfxmc("objdump", *run.split()), self.tool("llvm-objdump-22", *run.split()).decode()
                )

    def test_listing(self) -> None:
        self.assemble("k.o", "f: s_cbranch_scc0 .L1\nv_mov_b32 v0, 0x1234\n.L1: s_endpgm\n.byte 7", "gfx700")
        self.assertEqual(
            self.gfxmc("objdump", "-d", "k.o"),
            "\nk.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000000 <f>:\n"
            f"\t{'s_cbranch_scc0 2':59}// 000000000000: BF840002 <f+0xc>\n"
            f"\t{'v_mov_b32_e32 v0, 0x1234':59}// 000000000004: 7E0002FF 00001234\n"
            f"\t{'s_endpgm':59}// 00000000000C: BF810000\n"
            f"\t{'.byte 0x07':59}// 000000000010: 07\n",
        )

    def test_repeated_words(self) -> None:
        lines = [f"v_mov_b32_e32 v0, {value}" for value in ("0x1234", "0x5678", "v1")]
        lines += [f"v_fma_f32 v0, v1, v2, {value}" for value in ("v3", "v4", "0x1234", "0x5678")]
        self.assemble("k.o", "\n".join(lines * 2 + lines[::-1]), "gfx1030")
        self.assertEqual(self.instructions("-d", "k.o"), lines * 2 + lines[::-1])

    def test_truncated_literal(self) -> None:
        self.assemble("k.o", ".long 0x7e0002ff")
        self.assertEqual(self.instructions("-d", "k.o"), [".long 0x7e0002ff"])

    def test_each_kernel_in_its_own_wave_size(self) -> None:
        self.assemble("a.o", kernel("narrow", "v_cmp_lt_f32 vcc_lo, v1, v2"), "gfx1100")
        self.assemble("b.o", kernel("wide", "v_cmp_lt_f32 vcc, v1, v2"), "gfx1100", "-mattr=+wavefrontsize64")
        self.link("k", "a.o", "b.o")
        narrow, wide = "v_cmp_lt_f32_e32 vcc_lo, v1, v2", "v_cmp_lt_f32_e32 vcc, v1, v2"
        self.assertEqual(self.instructions("-d", "k"), [narrow, wide])
        self.assertEqual(self.instructions("-d", "b.o"), [wide])
        self.assertEqual(self.instructions("-d", "k", "--mattr=+wavefrontsize64"), [wide, wide])

    def test_descriptor_assembles_back(self) -> None:
        raw = self.assemble("k.o", kernel("k", settings=".amdhsa_ieee_mode 0", vgprs=40))
        listing = self.gfxmc("objdump", "-D", "-j", ".rodata", "k.o")
        again = kernel("k").split(".amdhsa_kernel")[0] + listing[listing.index(".amdhsa_kernel") :]
        self.assertEqual(self.assemble("again.o", again), raw)

    def test_fat_binary(self) -> None:
        objects = {cpu: self.code_object(cpu, kernel("k", "s_endpgm"), cpu) for cpu in ("gfx900", "gfx1100")}
        self.write("app", host_file(compressed(bundle(objects))))
        alone = self.gfxmc("objdump", "-d", "gfx1100")
        self.assertEqual(
            self.gfxmc("objdump", "-d", "--mcpu=gfx1100", "app"), alone.replace("gfx1100", "app(0:gfx1100)")
        )
        log = self.gfxmc("objdump", "--offloading", "app")
        for cpu, content in objects.items():
            self.assertIn(f"Extracting offload bundle: app.0.hipv4-amdgcn-amd-amdhsa--{cpu}\n", log)
            self.assertEqual(self.read(f"app.0.hipv4-amdgcn-amd-amdhsa--{cpu}"), content)

    def test_wrong_requests(self) -> None:
        self.assemble("k.o", kernel("k"))
        self.assertIn("no symbol named 'j'", self.warned("objdump", "--disassemble-symbols=k,j", "k.o"))
        self.assertIn("no section named '.txt'", self.warned("objdump", "-d", "-j", ".txt", "k.o"))
        self.assertIn("unknown processor", self.refused("objdump", "-d", "--mcpu=gfx949", "k.o"))
        self.assertIn("below the stop", self.refused("objdump", "-d", "--start-address=9", "--stop-address=8", "k.o"))
        self.assertIn("say what to list", self.refused("objdump", "k.o"))
