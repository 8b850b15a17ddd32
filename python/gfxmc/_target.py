"""Processors with their modes."""

from collections.abc import Iterable
from ctypes import pointer
from functools import lru_cache

from . import _c
from ._diagnostics import Diagnostic, Error
from ._values import from_c, to_c


class Target:
    """A processor or target ID, such as "gfx942" or "gfx90a:xnack-", with features such as "+wavefrontsize64"."""

    __module__ = "gfxmc"

    def __init__(self, name: str, features: str | Iterable[str] = ()) -> None:
        self._raw, error = _c.Target(), _c.Error()
        self._pointer = pointer(self._raw)
        self._features = (features,) if isinstance(features, str) else tuple(features)
        self._name = name
        if not _c.target_init(self._raw, to_c(name), error) or not all(
            _c.target_apply(self._raw, to_c(feature), error) for feature in self._features
        ):
            raise Error([Diagnostic("error", from_c(error.message))])

    @property
    def processor(self) -> str:
        """The processor's usual name: "gfx803" for "fiji"."""
        return from_c(bytes(self._raw.processor.contents.name))

    @property
    def wave_size(self) -> int:
        return int(self._raw.wave_size)

    def has_feature(self, name: str) -> bool:
        return bool(_c.target_has(self._raw, to_c(name)))

    def has_instruction(self, mnemonic: str) -> bool:
        return bool(_c.isa_has(self._raw, to_c(mnemonic)))

    def __repr__(self) -> str:
        return f"Target({self._name!r}, {list(self._features)})" if self._features else f"Target({self._name!r})"

    def __reduce__(self) -> tuple[object, ...]:
        return Target, (self._name, self._features)


_named = lru_cache(Target)


def as_target(target: str | Target) -> Target:
    if isinstance(target, str):
        return _named(target)
    if isinstance(target, Target):
        return target
    raise TypeError(f"a target is a str or a gfxmc.Target, not {type(target).__name__}")


def target_name(target: str | Target | None) -> bytes | None:
    """For the calls that choose among a binary's code objects by name."""
    return None if target is None else to_c(as_target(target)._name)
