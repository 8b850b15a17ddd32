"""Reading the parts of a 64-bit ELF file that tests look at."""

import struct
from typing import NamedTuple

ALLOC, NOBITS = 2, 8


class Section(NamedTuple):
    name: str
    kind: int
    flags: int
    address: int
    offset: int
    link: int
    info: int
    alignment: int
    entry_size: int
    data: bytes


class Symbol(NamedTuple):
    name: str
    info: int
    other: int
    section: int
    value: int
    size: int


def string_at(table: bytes, at: int) -> str:
    return table[at : table.index(0, at)].decode(errors="replace")


def sections(raw: bytes) -> list[Section]:
    (table,) = struct.unpack_from("<Q", raw, 40)
    count, names_index = struct.unpack_from("<HH", raw, 60)
    large_count, large_index = struct.unpack_from("<QI", raw, table + 32)
    headers = [struct.unpack_from("<IIQQQQIIQQ", raw, table + 64 * i) for i in range(count or large_count)]
    names = raw[headers[large_index or names_index][4] :]
    found = []
    for name, kind, flags, address, at, size, *rest in headers:
        data = bytes(size) if kind == NOBITS else raw[at : at + size]
        found.append(Section(string_at(names, name), kind, flags, address, at, *rest, data))
    return found


def section(raw: bytes, name: str) -> Section:
    return next(found for found in sections(raw) if found.name == name)


def symbols(raw: bytes, table: str = ".symtab") -> list[Symbol]:
    found = section(raw, table)
    names = sections(raw)[found.link].data
    return [Symbol(string_at(names, name), *rest) for name, *rest in struct.iter_unpack("<IBBHQQ", found.data)][1:]


def symbol(raw: bytes, name: str) -> Symbol:
    return next(found for found in symbols(raw) if found.name == name)


def segments(raw: bytes) -> list[tuple[int, ...]]:
    (table,) = struct.unpack_from("<Q", raw, 32)
    (count,) = struct.unpack_from("<H", raw, 56)
    return [struct.unpack_from("<IIQQQQQQ", raw, table + 56 * i) for i in range(count)]
