"""Small code objects, and the containers that they are shipped in."""

import hashlib
import struct
import zlib

from harness import GFXMC, HSA, Case

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
ZLIB, ZSTD = 0, 1
IS_SANITIZED = b"__asan_init" in GFXMC.read_bytes()


def kernel(name: str, body: str = "s_endpgm", settings: str = "", vgprs: int = 8) -> str:
    return f"""
.text
.globl "{name}"
.p2align 8
.type "{name}",@function
"{name}":
{body}
.size "{name}", .-"{name}"
.rodata
.p2align 6
.amdhsa_kernel "{name}"
.amdhsa_next_free_vgpr {vgprs}
.amdhsa_next_free_sgpr 8
{settings}
.end_amdhsa_kernel
"""


class BinaryCase(Case):
    def assemble(self, name: str, source: str, cpu: str = "gfx900", *flags: str) -> bytes:
        self.gfxmc("mc", HSA, f"-mcpu={cpu}", *flags, "-filetype=obj", "-o", name, stdin=source)
        return self.read(name)

    def link(self, name: str, *arguments: str) -> bytes:
        self.gfxmc("link", "-shared", *arguments, "-o", name)
        return self.read(name)

    def code_object(self, name: str, source: str, cpu: str = "gfx900", *flags: str) -> bytes:
        self.assemble(f"{name}.o", source, cpu, *flags)
        return self.link(name, f"{name}.o")


def bundle(entries: dict[str, bytes]) -> bytes:
    """Each entry is named by its target ID. An empty one for the host comes first, as clang writes it."""
    named = {"host-x86_64-unknown-linux-gnu": b""}
    named |= {f"hipv4-amdgcn-amd-amdhsa--{target}": data for target, data in entries.items()}
    head, body = MAGIC + struct.pack("<Q", len(named)), b""
    start = len(head) + sum(24 + len(name) for name in named)
    for name, data in named.items():
        head += struct.pack("<QQQ", start + len(body), len(data), len(name)) + name.encode()
        body += data
    return head + body


def zstd_frame(data: bytes) -> bytes:
    """A frame of one block, stored as it is."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + struct.pack("<I", len(data) << 3 | 1)[:3] + data


def compressed(plain: bytes, version: int = 3, method: int = ZLIB, claimed: int | None = None) -> bytes:
    stream = zstd_frame(plain) if method == ZSTD else zlib.compress(plain)
    size = len(plain) if claimed is None else claimed
    sizes = {1: ("<I", size), 2: ("<II", 24 + len(stream), size), 3: ("<QQ", 32 + len(stream), size)}[version]
    return (
        b"CCOB" + struct.pack("<HH", version, method) + struct.pack(*sizes) + hashlib.md5(plain).digest()[:8] + stream
    )


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4096)


def host_file(contents: bytes, section: str = ".hip_fatbin") -> bytes:
    """An x86-64 library with one section."""
    names = f"\0.shstrtab\0{section}\0".encode()
    table = 64 + len(contents) + len(names)
    header = b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQIHHHHHH", 3, 62, 1, 0, 0, table, 0, 64, 0, 0, 64, 3, 2)
    rows = [(0,) * 6, (11, 1, 2, 0, 64, len(contents)), (1, 3, 0, 0, 64 + len(contents), len(names))]
    return header + contents + names + b"".join(struct.pack("<IIQQQQ", *row) + bytes(24) for row in rows)


def archive(members: dict[str, bytes]) -> bytes:
    """With every name in the table of long names, and no index."""

    def member(name: str, data: bytes) -> bytes:
        return f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)

    names, body = b"", b""
    for name, data in members.items():
        body += member(f"/{len(names)}", data)
        names += f"{name}/\n".encode()
    return b"!<arch>\n" + member("//", names) + body
