"""Missing waits, hazards and register overruns."""

from collections.abc import Iterable, Mapping
from ctypes import pointer
from typing import NamedTuple

from . import _c
from ._assembler import Folders, Includes, source_options
from ._call import Call, visit
from ._diagnostics import Diagnostic, read_diagnostic
from ._target import Target, target_name
from ._values import Data, as_input, from_c, optional_to_c, string_list


class Finding(NamedTuple):
    """One fault. As a string, it is what the command prints."""

    rule: str
    severity: str
    file: str
    kernel: str
    offset: int
    """Of the instruction, from the start of the kernel."""
    fix: str | None
    """The instructions to insert before it, one on a line."""
    diagnostics: tuple[Diagnostic, ...]
    """The error or warning, and then its notes."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def _read_finding(raw: _c.Finding) -> Finding:
    said = tuple(map(read_diagnostic, raw.diagnostics[: raw.diagnostic_count]))
    return Finding(
        from_c(raw.rule), said[0].severity, from_c(raw.file), from_c(raw.kernel), raw.offset, from_c(raw.fix), said
    )


def check(
    source_or_binary: str | Data,
    target: str | Target | None = None,
    *,
    kernel: str | None = None,
    allow: str | Iterable[str] = (),
    features: str | Iterable[str] = (),
    defines: Mapping[str, int] | None = None,
    includes: Includes | None = None,
    include_dirs: Folders = (),
    triple: str | None = None,
    code_object_version: int = 6,
    name: str = "<input>",
) -> list[Finding]:
    """The faults in source or in any binary. Only input that cannot be read or assembled raises an error."""
    call, found = Call(), []
    call.visit = lambda address: found.append(_read_finding(_c.Finding.from_address(address)))
    source = source_options(
        call, source_or_binary, target, features, defines, includes, include_dirs, triple, code_object_version
    )
    options = _c.CheckOptions(
        _c.WalkOptions(target_name(target)), pointer(source), optional_to_c(kernel), string_list(allow), visit, id(call)
    )
    status = _c.check(as_input(source_or_binary, name), options, call.reporter)
    only_findings = status == _c.FAILED and all(diagnostic.severity != "error" for diagnostic in call.diagnostics)
    call.finish(_c.OK if only_findings else status)
    return found
