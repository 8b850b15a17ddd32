"""What a binary holds. A binary is a code object, an archive, an offload bundle, or a host file with bundles inside."""

from collections.abc import Callable, Iterable
from ctypes import c_void_p
from typing import Any, NamedTuple

from . import _c
from ._call import Call, copy, visit
from ._instructions import Instruction, decode
from ._target import Target, as_target, target_name
from ._values import Data, binary_input, from_c, optional_to_c, string_list


class CodeObject(NamedTuple):
    """One GPU ELF file inside a binary."""

    name: str
    """Where it lies, such as "libm.a(sin.o)"."""
    target: str
    is_linked: bool
    data: bytes


class Kernel(NamedTuple):
    """One kernel's code."""

    name: str
    target: Target
    """In the kernel's wave size."""
    address: int
    offset: int
    """Of the code in the code object's bytes."""
    code: bytes
    descriptor: bytes

    def instructions(self) -> list[Instruction]:
        return decode(self.code, self.target, self.address)


class Argument(NamedTuple):
    """One argument of a kernel, as the metadata describes it."""

    name: str | None
    type: str | None
    kind: str | None
    address_space: str | None
    offset: int
    size: int


class KernelInfo(NamedTuple):
    """One kernel's resources, as in gfxmc_kernel_info."""

    target: str
    name: str
    demangled_name: str
    vgprs: int
    agprs: int
    sgprs: int
    lds: int
    scratch: int
    vgpr_spills: int
    sgpr_spills: int
    code_size: int
    kernarg_size: int
    workgroup_size: int
    wave_size: int
    occupancy: int
    max_occupancy: int
    limited_by: str | None
    has_metadata: bool
    has_dynamic_stack: bool
    arguments: tuple[Argument, ...]


def _each(take: Callable[[int], None], function: Callable[..., int], *arguments: object) -> None:
    call = Call()
    call.visit = take
    call.finish(function(*arguments, visit, call, call.reporter))


def _read_fields(raw: object, names: Iterable[str]) -> list[Any]:
    values = (getattr(raw, name) for name in names)
    return [from_c(value) if isinstance(value, bytes) else value for value in values]


def _address_of_data(file: _c.Input) -> int:
    return c_void_p.from_buffer(file, _c.Input.data.offset).value or 0


def code_objects(binary: Data, target: str | Target | None = None) -> list[CodeObject]:
    """The code objects in a binary, or those that suit `target`."""
    found = []

    def take(address: int) -> None:
        raw = _c.CodeObject.from_address(address)
        data = copy(_address_of_data(raw.file), raw.file.size)
        found.append(CodeObject(from_c(raw.file.name), from_c(raw.target_id), raw.is_linked, data))

    _each(take, _c.each_code_object, binary_input(binary), _c.WalkOptions(target_name(target)))
    return found


def _kernel_target(raw: _c.Target) -> Target:
    name = from_c(bytes(raw.processor.contents.name))
    for feature in ("sramecc", "xnack"):
        name += {_c.OFF: f":{feature}-", _c.ON: f":{feature}+"}.get(getattr(raw, feature), "")
    usual = as_target(name)
    return usual if usual.wave_size == raw.wave_size else Target(name, f"+wavefrontsize{raw.wave_size}")


def kernels(code_object: Data) -> list[Kernel]:
    """The kernels of one code object, in the order of their code."""
    file, found = binary_input(code_object), []

    def take(address: int) -> None:
        raw = _c.Kernel.from_address(address)
        code = raw.code
        found.append(
            Kernel(
                from_c(raw.name),
                _kernel_target(code.target),
                code.address,
                offset=code.bytes - _address_of_data(file) if code.bytes else 0,
                code=copy(code.bytes, code.size),
                descriptor=copy(raw.descriptor, raw.descriptor_size),
            )
        )

    _each(take, _c.each_kernel, file)
    return found


def info(binary: Data, target: str | Target | None = None) -> list[KernelInfo]:
    """The resources of each kernel in a binary, or in its code objects that suit `target`."""
    found = []

    def take_object(address: int) -> None:
        code_object = _c.CodeObject.from_address(address)

        def take_kernel(address: int) -> None:
            raw = _c.KernelInfo.from_address(address)
            arguments = [Argument(*_read_fields(raw.arguments[i], Argument._fields)) for i in range(raw.argument_count)]
            resources = _read_fields(raw, KernelInfo._fields[1:-1])
            found.append(KernelInfo._make([from_c(code_object.target_id), *resources, tuple(arguments)]))

        _each(take_kernel, _c.each_kernel_info, code_object.file)

    _each(take_object, _c.each_code_object, binary_input(binary), _c.WalkOptions(target_name(target)))
    return found


def disassemble(
    binary: Data,
    target: str | Target | None = None,
    *,
    raw: bool = False,
    features: str | Iterable[str] = (),
    kernel: str | None = None,
    portable: bool = False,
    addresses: bool = False,
    encodings: bool = False,
    live: bool = False,
) -> str:
    """Source that assembles back to the binary. Raw code needs `target`; in a binary, that chooses code objects."""
    options = _c.DisassembleOptions(
        _c.INPUT_RAW if raw else _c.INPUT_ANY,
        _c.WalkOptions(target_name(target)),
        kernel=optional_to_c(kernel),
        portable=portable,
        addresses=addresses,
        bytes=encodings,
        live=live,
    )
    changes = [features] if isinstance(features, str) else list(features)
    if isinstance(target, Target):
        changes[:0] = target._features
    if changes:
        options.features = string_list(changes)
    return Call().take_text(_c.disassemble, binary_input(binary), options)
