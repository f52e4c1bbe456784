"""Which of a model's modules are scopes, and what each scope is called."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch.nn import Module

Names = Mapping[str | tuple[str, ...], str | None]
ROOT = "model"


@dataclass(frozen=True)
class Unit:
    """One scope. It has several modules if a port has fused them."""

    name: str
    modules: tuple[Module, ...]


def _pattern(name: str) -> re.Pattern[str]:
    """It matches a module and what lies below it."""
    return re.compile("([^.]+)".join(map(re.escape, name.split("*"))) + r"((?:\..+)?)")


def _filled(name: str, parts: list[str]) -> str:
    for part in parts:
        name = name.replace("*", part, 1)
    return name


def _check_wildcards(names: Names) -> None:
    for key, new in names.items():
        spellings = [*([key] if isinstance(key, str) else key), *([] if new is None else [new])]
        if len({spelling.count("*") for spelling in spellings}) != 1:
            raise ValueError(f"{key!r} and {new!r} must have the same number of * in each name")


def units_of(model: Module, names: Names) -> dict[str, Unit]:
    """By their names, with the root first. Of the entries that match a module, the longest counts."""
    _check_wildcards(names)
    modules = dict(model.named_modules())
    patterns = [(key, _pattern(name)) for key in names for name in ([key] if isinstance(key, str) else key)]
    units: dict[str, Unit] = {}
    used = set()
    for own, module in list(modules.items())[1:]:
        matches = [(key, found) for key, pattern in patterns if (found := pattern.fullmatch(own))]
        used |= {key for key, _ in matches}
        unit = Unit(own, (module,))
        if matches:
            key, found = min(matches, key=lambda match: (len(match[1].groups()[-1]), len(match[1].groups())))
            *parts, below = found.groups()
            new = names[key]
            if new is None or (below and not isinstance(key, str)):
                continue
            members = [own] if isinstance(key, str) else [_filled(name, parts) for name in key]
            if absent := [name for name in members if name not in modules]:
                raise ValueError(f"the mapping joins {own} with {absent[0]}, which the model does not have")
            unit = Unit(_filled(new, parts) + below, tuple(modules[name] for name in members))
        if units.setdefault(unit.name, unit) != unit:
            raise ValueError(f"the mapping gives two modules the name {unit.name}")
    if unused := [key for key in names if key not in used]:
        raise ValueError(f"the mapping has {unused[0]!r}, which matches no module in named_modules()")
    root = "(root)" if ROOT in units else ROOT
    return {root: Unit(root, (model,))} | units
