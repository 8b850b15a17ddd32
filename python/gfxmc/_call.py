"""One call of the C library: its callbacks, its results, and its status as exceptions and warnings."""

import sys
import warnings
from collections.abc import Callable
from ctypes import c_char, string_at
from typing import Any

from . import _c
from ._diagnostics import Diagnostic, Error, InputWarning, read_diagnostic
from ._values import from_c


class Call:
    """The context of the callbacks. It must outlive the C call, which knows it only by its id."""

    exception: BaseException | None = None
    visit: Callable[[int], None]
    """Takes the address of each code object, kernel or finding."""
    find_include: Callable[[str, str], _c.Input | None]

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.reporter = _c.Reporter(report, id(self))

    def finish(self, status: int) -> None:
        if self.exception is not None:
            raise self.exception
        if status == _c.FAILED:
            raise Error(self.diagnostics)
        if status != _c.OK:  # with no exception, only a text that cannot grow stops a call
            raise MemoryError
        if self.diagnostics:
            _warn(self.diagnostics)

    def take_bytes(self, function: Callable[..., int], *arguments: object) -> bytes:
        """Calls a function whose last parameter is the gfxmc_bytes that it makes."""
        out = _c.Bytes()
        try:
            self.finish(function(*arguments, out))
            return copy(out.data, out.size)
        finally:
            _c.bytes_free(out)

    def take_text(self, function: Callable[..., int], *arguments: object) -> str:
        """Calls a function whose last parameters are a writer and a reporter."""
        out = _c.Text()
        try:
            self.finish(function(*arguments, _c.text_writer(out), self.reporter))
            return from_c(copy(out.data, out.size))
        finally:
            _c.text_free(out)


def copy(address: int, size: int) -> bytes:
    """string_at alone would cut a size of 2 GiB or more."""
    return string_at(address, size) if size < 1 << 31 else (c_char * size).from_address(address).raw


def _warn(diagnostics: list[Diagnostic]) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    groups: list[list[Diagnostic]] = []
    for diagnostic in diagnostics:
        if diagnostic.severity != "note" or not groups:
            groups.append([])
        groups[-1].append(diagnostic)
    for group in groups:
        warnings.warn(InputWarning(group), stacklevel=level)


# No exception can pass through C. The first one stops the call, and Call.finish raises it.
def _callback(prototype: Any) -> Callable[[Callable[..., bool]], Any]:
    def wrap(function: Callable[..., bool]) -> Any:
        def guarded(gfxmc_call: Call, *arguments: object) -> bool:
            try:
                return gfxmc_call.exception is None and function(gfxmc_call, *arguments)
            except BaseException as exception:  # noqa: BLE001
                gfxmc_call.exception = exception
                return False

        return prototype(guarded)

    return wrap


# Ctrl-C while C runs is raised as the next callback is entered, before its `try`, and ctypes would only print it.
def _keep_interrupt(unraisable: Any, others: Callable[[Any], object] = sys.unraisablehook) -> None:
    frame = unraisable.exc_traceback and unraisable.exc_traceback.tb_frame
    if frame and frame.f_code.co_varnames[:1] == ("gfxmc_call",):
        frame.f_locals["gfxmc_call"].exception = unraisable.exc_value
    else:
        others(unraisable)


sys.unraisablehook = _keep_interrupt


@_callback(_c.Report)
def report(call: Call, diagnostic: Any) -> bool:
    call.diagnostics.append(read_diagnostic(diagnostic.contents))
    return True


@_callback(_c.Visit)
def visit(call: Call, address: int) -> bool:
    call.visit(address)
    return True


@_callback(_c.Open)
def open_include(call: Call, name: bytes, asking: bytes, out: Any) -> bool:
    found = call.find_include(from_c(name), from_c(asking))
    if found is not None:
        out[0] = found
    return found is not None


@_callback(_c.Write)
def print_message(_: Call, address: int, size: int) -> bool:
    print(copy(address, size).decode("utf-8", "replace"), end="")
    return True
