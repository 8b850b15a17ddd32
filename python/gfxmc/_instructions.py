"""Single instructions, between bytes and text."""

from ctypes import c_char_p, c_uint64, c_void_p, cast, create_string_buffer
from typing import NamedTuple

from . import _c
from ._diagnostics import Diagnostic, Error
from ._target import Target, as_target
from ._values import contents, from_c, to_c

_EXACT = _c.PrintOptions(exact=True)
_MODIFIERS = {_c.NEG: "neg", _c.ABS: "abs", _c.SEXT: "sext", _c.LOW_HALF: "low", _c.HIGH_HALF: "high"}


class Operand(NamedTuple):
    """One operand, modifier or implicit register of an instruction."""

    name: str
    """Its role, such as "src0", or the modifier's name."""
    kind: str
    """One of "sgpr", "vgpr", "agpr", "special", "constant", "literal", "immediate", "modifier" and "absent"."""
    value: int
    """The first register, or the number."""
    registers: int
    read: bool
    written: bool
    implicit: bool
    modifiers: tuple[str, ...]
    """Any of "neg", "abs", "sext", and "low" or "high" for half a register."""


def _read_operand(raw: _c.Operand) -> Operand:
    flags = raw.flags
    return Operand(
        from_c(raw.name),
        _c.OPERAND_KINDS[raw.kind],
        raw.value,
        raw.count,
        read=bool(flags & _c.READ),
        written=bool(flags & _c.WRITE),
        implicit=bool(flags & _c.IMPLICIT),
        modifiers=tuple(name for bit, name in _MODIFIERS.items() if flags & bit),
    )


def _encoding(raw: _c.Instruction) -> bytes:
    out = create_string_buffer(_c.MAX_SIZE)
    size = _c.encode(raw, out)
    return out.raw[:size]


class Instruction:
    """One decoded instruction. Each property is worked out when it is read."""

    __module__ = "gfxmc"
    __slots__ = ("_raw", "_target", "address")

    def __init__(self, raw: _c.Instruction, target: Target, address: int) -> None:
        self._raw = raw
        self._target = target
        self.address = address

    @property
    def size(self) -> int:
        return int(self._raw.size)

    @property
    def encoding(self) -> bytes:
        return _encoding(self._raw)

    @property
    def mnemonic(self) -> str:
        """Without a suffix such as _e32."""
        return from_c(bytes(_c.mnemonic(self._raw)))

    @property
    def text(self) -> str:
        """Assembly that gives the very same bytes."""
        out = create_string_buffer(_c.MAX_TEXT)
        size = _c.print_(self._target._raw, self._raw, _EXACT, out)
        return from_c(out.raw[:size])

    @property
    def operands(self) -> tuple[Operand, ...]:
        """In the order of the text, and then the implicit registers."""
        out = (_c.Operand * _c.MAX_OPERANDS)()
        count = _c.operands(self._target._raw, self._raw, out)
        return tuple(map(_read_operand, out[:count]))

    @property
    def flow(self) -> str:
        """Where control goes: "next", "branch", "jump", "call" or "end"."""
        return _c.FLOWS[int(_c.control_flow(self._raw))]

    @property
    def branch_target(self) -> int | None:
        out = c_uint64()
        return out.value if _c.branch_target(self._raw, self.address, out) else None

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Instruction {self.address:#x}: {self.text}>"


def decode(code: bytes | bytearray | memoryview, target: str | Target, address: int = 0) -> list[Instruction]:
    """Decodes raw machine code, which begins at `address`. Bytes that are no instruction are an error."""
    if isinstance(code, str):
        raise TypeError("code is bytes, not a str")
    held, target = contents(code), as_target(target)
    rest = _c.Code(target._raw, cast(c_char_p(held), c_void_p), len(held), address)
    instructions = []
    while (size := _c.next_instruction(rest, raw := _c.Instruction())) > 0:
        instructions.append(Instruction(raw, target, address))
        address += size
    if size:
        fault = "are only part of an" if size == _c.TRUNCATED else "are no"
        raise Error([Diagnostic("error", f"the bytes at {address:#x} {fault} instruction of {target.processor}")])
    return instructions


def encode(text: str, target: str | Target) -> bytes:
    """Encodes one instruction. Symbols and expressions need `assemble`."""
    raw, error = _c.Instruction(), _c.Error()
    if not _c.parse(as_target(target)._raw, to_c(text), raw, error):
        raise Error([Diagnostic("error", from_c(error.message), "<instruction>", 1, error.offset + 1, text)])
    return _encoding(raw)
