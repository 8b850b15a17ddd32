"""Every wrapper gives up its code objects, and a damaged one says what is wrong."""

import json
import os
import pty
import random
import struct
import subprocess
from pathlib import Path

from containers import MAGIC, ZLIB, ZSTD, BinaryCase, archive, bundle, compressed, host_file, kernel, padded
from harness import GFXMC, needs


class Containers(BinaryCase):
    def setUp(self) -> None:
        super().setUp()
        self.vega = self.code_object("vega", kernel("first"), "gfx900", "-mattr=-xnack")
        self.navi = self.code_object("navi", kernel("second"), "gfx1030")
        self.plain = bundle({"gfx900:xnack-": self.vega, "gfx1030": self.navi})

    def extracted(self, content: bytes, *flags: str) -> list[bytes]:
        self.write("input", content)
        return [self.read(path) for path in self.gfxmc("extract", "input", "-o", "out/deep", *flags).splitlines()]

    def damaged(self, content: bytes) -> str:
        self.write("input", content)
        return self.refused("extract", "input", "-o", "out")

    def test_each_wrapper(self) -> None:
        wrapped = {
            "bundle": self.plain,
            "host file": host_file(self.plain),
            "archive": archive({"a.co": self.vega, "notes.txt": b"odd", "a long name for b.co": self.navi}),
            "archive of host files": archive({"fat.o": host_file(compressed(self.plain))}),
            "bundle of archives": bundle({"gfx900": archive({"a": self.vega}), "gfx1030": self.navi}),
        }
        for name, content in wrapped.items():
            with self.subTest(name):
                self.assertEqual(self.extracted(content), [self.vega, self.navi])

    def test_compressed_bundles_in_a_row(self) -> None:
        row = [compressed(self.plain, version, method) for version in (1, 2, 3) for method in (ZLIB, ZSTD)]
        row.insert(3, self.plain)
        for content in (b"".join(row), host_file(b"".join(map(padded, row)))):
            self.assertEqual(self.extracted(content), [self.vega, self.navi] * len(row))

    @needs("clang-offload-bundler-22", "llvm-offload-binary-22")
    def test_what_llvm_writes(self) -> None:
        targets = "host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx900,hipv4-amdgcn-amd-amdhsa--gfx1030"
        files = ["--input=/dev/null", "--input=vega", "--input=navi", "--output=fat"]
        for version, flags in (("3", []), ("2", ["--compress"]), ("3", ["--compress"])):
            bundler = ["env", f"COMPRESSED_BUNDLE_FORMAT_VERSION={version}", "clang-offload-bundler-22"]
            self.tool(*bundler, "--type=o", f"--targets={targets}", *files, *flags)
            self.assertEqual(self.extracted(self.read("fat")), [self.vega, self.navi])
        images = [f"--image=file={name},triple=amdgcn-amd-amdhsa,arch=gfx900" for name in ("vega", "navi")]
        self.tool("llvm-offload-binary-22", *images, "-o", "packed")
        self.assertEqual(self.extracted(host_file(self.read("packed"), ".llvm.offloading")), [self.vega, self.navi])

    def test_standard_input(self) -> None:
        report = json.loads(self.gfxmc("info", "--json", "-", stdin=compressed(self.plain)))
        self.assertEqual([found["target"] for found in report["code_objects"]], ["gfx900:xnack-", "gfx1030"])

    def test_choice_of_processor(self) -> None:
        self.assertEqual(self.extracted(self.plain, "--mcpu=gfx1030"), [self.navi])
        self.assertEqual(self.extracted(self.plain, "--mcpu=gfx900"), [self.vega])
        message = self.refused("info", "input", "--mcpu=gfx900:xnack+")
        self.assertIn("no code object is for gfx900:xnack+; the file has gfx900:xnack-, gfx1030\n", message)

    def test_names_stay_in_the_folder(self) -> None:
        self.write("input", archive({"..": self.vega, "-x\x1b y": bundle({"../../../escape": self.navi})}))
        paths = self.gfxmc("extract", "input", "-o", "out").splitlines()
        self.assertEqual(paths, ["out/_..0.gfx900_xnack-.co", "out/_x__y.1.gfx1030.co"])
        self.assertEqual(sorted(self.folder.glob("out/*")), sorted(self.folder / path for path in paths))

    def test_damage_is_named(self) -> None:
        packed = compressed(self.plain, 3, ZSTD)
        nested = self.vega
        for _ in range(6):
            nested = bundle({"gfx900": nested})
        twice = MAGIC + struct.pack("<Q", 2) + (struct.pack("<QQQ", 0, 82, 1) + b"x") * 2
        cases = {
            "the file is empty": b"",
            "not an ELF file, an archive or an offload bundle": b"s_endpgm\n",
            "ends inside the ELF header": self.vega[:40],
            "its section table": self.vega[:-10],
            "LLVM bitcode": bundle({"gfx900": b"BC\xc0\xde"}),
            "no code for an AMD GPU": host_file(b"", ".data"),
            "the archive is truncated": archive({"a": self.vega})[:-20],
            "thin archive": b"!<thin>\n",
            "amdhsa--gfx1030 has": self.plain[:-1],
            "a field of its header": MAGIC + struct.pack("<Q", 1 << 60),
            "entries overlap": twice,
            "no bundle begins": host_file(padded(self.plain) + b"rubbish"),
            "header version 9": b"CCOB\x09\0" + packed[6:],
            "uses method 7": b"CCOB\3\0\7\0" + packed[8:],
            "its compressed data has": packed[:-1],
            "zlib stream is broken": compressed(self.plain, 1)[:-9],
            "zstd stream is broken": compressed(self.plain, 1, ZSTD)[:-9],
            "stream is broken or truncated": packed.replace(b"\x28\xb5\x2f\xfd", b"\x27\xb5\x2f\xfd"),  # a draft
            "checksum does not match": packed[:-1] + b"?",
            "does not hold the 99 bytes": compressed(self.plain, claimed=99),
            "claims to hold 1152921504606846976": compressed(self.plain, claimed=1 << 60),
            "the limit is 64 MiB in all": compressed(self.plain, claimed=1 << 31),
            "what it holds is not a bundle": compressed(packed),
            "nested more than 4 deep": nested,
        }
        for message, content in cases.items():
            with self.subTest(message):
                self.assertIn(message, self.damaged(content))

    def test_damage_further_on_leaves_no_file(self) -> None:
        self.assertIn("input(1:gfx900)", self.damaged(self.plain + bundle({"gfx900": self.vega[:200]})))

    def test_changed_bytes_never_crash(self) -> None:
        pick = random.Random(1)
        originals = [self.read("vega.o"), self.vega, archive({"a.o": self.read("vega.o")}), host_file(self.plain)]
        commands = [["info", "-a"], ["objdump", "-Drths", "--symbolize-operands"], ["link", "-o", "linked"]]
        for attempt in range(300):
            content = bytearray(pick.choice(originals))
            for _ in range(pick.randint(1, 6)):
                content[pick.randrange(len(content))] = pick.choice([0, 1, 0x7F, 0xFF, pick.randrange(256)])
            done = self.run_program(GFXMC, *pick.choice(commands), self.write("input", bytes(content)))
            self.assertEqual(done.returncode, int(b"error: " in done.stderr), (attempt, done.stderr))


class Scale(BinaryCase):
    def setUp(self) -> None:
        super().setUp()
        small = [self.code_object("small", kernel(f"k{i}", f".fill {i * 3000 + 1}, 4, 0xbf800000")) for i in range(4)]
        body = ".fill 9000, 4, 0xbf800001"
        large = self.code_object("large", "".join(kernel(f"big{i}", body) for i in range(20)))
        self.write("fat", b"".join(compressed(bundle({"gfx900": data})) for data in [*small * 5, large, *small]))

    def test_threads_keep_the_order(self) -> None:
        for command in (["objdump", "-d"], ["info", "--json"]):
            alone = self.gfxmc(*command, "fat", "--threads=1")
            self.assertTrue(self.gfxmc(*command, "fat", "--threads=5") == alone)

    def test_closed_pipe_is_quiet(self) -> None:
        command = [GFXMC, "objdump", "-d", "--threads=3", self.folder / "fat"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.read(100)
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))

    def test_progress_on_a_terminal(self) -> None:
        ours, theirs = pty.openpty()
        with Path(os.devnull).open("wb") as nowhere:
            subprocess.run([GFXMC, "objdump", "-d", self.folder / "fat"], stdout=nowhere, stderr=theirs, check=True)
        shown = os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        self.assertRegex(shown, rb"\d+% of ")
        self.assertTrue(shown.endswith(b"\r\x1b[K"))
