"""Source and objects to a code object."""

import os
from collections.abc import Callable, Iterable, Mapping
from ctypes import c_bool, pointer
from typing import Literal

from . import _c
from ._call import Call, open_include, print_message
from ._target import Target, as_target
from ._values import Data, as_input, binary_input, string_list, to_c

Includes = Mapping[str, str | Data] | Callable[[str], str | Data | None]
"""The files that source may include, by name; or a function that gives each one, or None."""

Folders = Iterable[str | os.PathLike[str]]

_OUTPUTS = {"code_object": _c.CODE_OBJECT, "object": _c.OBJECT, "raw": _c.RAW_CODE}
_NO_UNDEFINED = pointer(_c.LinkOptions(no_undefined=True))


def _include_finder(
    includes: Includes | None, folders: Folders, on_disk: set[str]
) -> Callable[[str, str], _c.Input | None]:
    """A file that came from disk may also include its neighbours."""
    from pathlib import Path  # slow to import, and seldom needed

    look_up = includes.get if isinstance(includes, Mapping) else includes
    if isinstance(folders, str | os.PathLike):
        raise TypeError("include_dirs is a list of folders")
    places = list(folders)
    kept: list[_c.Input] = []

    def find(name: str, asking: str) -> _c.Input | None:
        found = look_up(name) if look_up else None
        if found is None:
            beside = [os.path.dirname(asking)] if asking in on_disk else []
            paths = [Path(place, name) for place in places + beside]
            found = next((path for path in paths if path.is_file()), None)
        if found is None:
            return None
        if isinstance(found, os.PathLike):
            on_disk.add(os.fspath(found))
        kept.append(as_input(found, name))
        return kept[-1]

    return find


def _definition(name: str, value: int) -> _c.Definition:
    if not -(1 << 63) <= value < 1 << 64:
        raise OverflowError(f"the value of {name!r} does not fit in 64 bits")
    return _c.Definition(to_c(name), value)


def source_options(
    call: Call,
    source: str | Data,
    target: str | Target | None,
    features: str | Iterable[str],
    defines: Mapping[str, int] | None,
    includes: Includes | None,
    include_dirs: Folders,
    triple: str | None,
    code_object_version: int,
) -> _c.AssembleOptions:
    """What assembling and checking share."""
    if code_object_version not in (4, 5, 6):
        raise ValueError(f"code_object_version must be 4, 5 or 6, not {code_object_version!r}")
    options = _c.AssembleOptions()
    options.reporter = call.reporter
    options.messages = _c.Writer(print_message, id(call))
    options.code_object_version = code_object_version
    if target is not None:
        options.target = as_target(target)._pointer
    if features:
        options.features = string_list(features)
    if triple is not None:
        options.triple = to_c(triple)
    if defines:
        options.definitions = (_c.Definition * len(defines))(*(_definition(*item) for item in defines.items()))
        options.definition_count = len(defines)
    on_disk = {os.fspath(source)} if isinstance(source, os.PathLike) else set()
    if includes is not None or include_dirs or on_disk:
        call.find_include = _include_finder(includes, include_dirs, on_disk)
        options.includer = _c.Includer(open_include, id(call))
    return options


def assemble(
    source: str | Data,
    target: str | Target | None = None,
    *,
    output: Literal["code_object", "object", "raw"] = "code_object",
    features: str | Iterable[str] = (),
    defines: Mapping[str, int] | None = None,
    includes: Includes | None = None,
    include_dirs: Folders = (),
    triple: str | None = None,
    code_object_version: int = 6,
    debug: bool = False,
    name: str = "<source>",
) -> bytes:
    """Assembles source into a loadable code object, a relocatable object, or the raw code alone.

    A str is the source itself, and a Path is a file. With no target, the source's .amdgcn_target gives it.
    """
    if output not in _OUTPUTS:
        raise ValueError(f"output must be one of {list(_OUTPUTS)}, not {output!r}")
    call = Call()
    options = source_options(
        call, source, target, features, defines, includes, include_dirs, triple, code_object_version
    )
    options.output = _OUTPUTS[output]
    options.link = _NO_UNDEFINED
    if debug:
        options.debug, options.dwarf_version, options.directory = True, 5, os.getcwdb()
    return call.take_bytes(_c.assemble, as_input(source, name), options)


def link(
    objects: Iterable[Data],
    *,
    allow_undefined: bool = False,
    whole_archive: bool = False,
    gc_sections: bool = False,
    strip_debug: bool = False,
    strip_all: bool = False,
    build_id: bool = False,
) -> bytes:
    """Links relocatable objects and archives into a loadable code object."""
    if isinstance(objects, str | bytes | bytearray | memoryview):
        raise TypeError("link takes a list of objects")
    inputs = [binary_input(data, f"<object {index}>") for index, data in enumerate(objects)]
    options = _c.LinkOptions(
        no_undefined=not allow_undefined,
        gc_sections=gc_sections,
        strip_debug=strip_debug,
        strip_all=strip_all,
        whole_archive=(c_bool * len(inputs))(*[whole_archive] * len(inputs)),
        build_id=_c.BUILD_ID_SHA1 if build_id else _c.BUILD_ID_NONE,
    )
    call = Call()
    return call.take_bytes(_c.link, (_c.Input * len(inputs))(*inputs), len(inputs), options, call.reporter)
