"""Errors and warnings."""

from collections.abc import Iterable
from ctypes import c_char_p, c_void_p, cast, create_string_buffer, string_at
from typing import NamedTuple

from . import _c
from ._values import contents, from_c, optional_to_c, to_c


class Diagnostic(NamedTuple):
    """One message. As a string, it is what the command prints."""

    severity: str
    """One of "error", "warning" and "note". A note belongs to the message before it."""
    message: str
    file: str | None = None
    line: int = 0
    """From 1, or 0 where the input has no lines."""
    column: int = 0
    """In bytes, from 1."""
    source_line: str | None = None

    def __str__(self) -> str:
        raw = _c.Diagnostic(
            _c.SEVERITIES.index(self.severity), to_c(self.message), optional_to_c(self.file), self.line, self.column
        )
        if self.source_line is not None:
            line = contents(self.source_line)
            raw.source_line, raw.source_line_size = cast(c_char_p(line), c_void_p), len(line)
        text = create_string_buffer(_c.MAX_DIAGNOSTIC)
        size = _c.format_diagnostic(raw, False, text)
        return text.raw[: size - 1].decode("utf-8", "replace")


def read_diagnostic(raw: _c.Diagnostic) -> Diagnostic:
    line = from_c(string_at(raw.source_line, raw.source_line_size)) if raw.source_line else None
    return Diagnostic(_c.SEVERITIES[raw.severity], from_c(raw.message), from_c(raw.file), raw.line, raw.column, line)


class _Diagnosed(Exception):
    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Error(_Diagnosed):
    """The input is wrong. `diagnostics` holds every error, warning and note, in order."""

    __module__ = "gfxmc"


class InputWarning(_Diagnosed, UserWarning):
    """A call succeeded with a warning. `diagnostics` holds it and its notes."""

    __module__ = "gfxmc"
