"""Checks what each module of a model is given and what it returns.

Under resync, a module gets a copy that holds the golden's values, and only where its own tensor differs. So
no weight, buffer or cache is ever written, and a model that agrees with its golden runs as it does unwatched.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from assay import _arrays, _containers, _engine, _sparse
from assay._runs import Call, Run
from assay._torch_names import Unit

INPUT, OUTPUT = _engine.Role.INPUT, _engine.Role.OUTPUT


@dataclass
class ScopeCall:
    """One call of a scope, which is entered once for its inputs and again for its outputs."""

    name: str
    source: tuple[str, int]
    caller: ScopeCall | None
    path: str = ""


@dataclass
class _Frame:
    """A unit that has been called and has not yet returned."""

    unit: Unit
    forward: ScopeCall
    backward: ScopeCall
    arguments: Any = None
    # For each tensor among them: what the module got, what its caller gave, and the version of the former.
    stand_ins: list[tuple[Tensor, Tensor, int]] = field(default_factory=list)
    # The memory that a module inside this one has changed in place, and returned.
    reused: set[int] = field(default_factory=set)
    # For the modules of a fused unit so far: each one's first argument and its result.
    steps: list[list[Any]] = field(default_factory=list)


def _source_of(module: torch.nn.Module) -> tuple[str, int]:
    code = getattr(getattr(module.forward, "__wrapped__", module.forward), "__code__", None)
    return ("", 0) if code is None else (code.co_filename, code.co_firstlineno)


def _tensors_in(value: object) -> list[tuple[str, Tensor]]:
    return [(path, leaf) for path, leaf in _containers.leaves_of(value) if isinstance(leaf, Tensor)]


def _memory_of(tensor: Tensor) -> int:
    return id(tensor) if _sparse.is_sparse(tensor) else int(tensor.untyped_storage().data_ptr())


def _copy_of(tensor: Tensor) -> Tensor:
    """It counts its versions even under inference_mode."""
    if not torch.is_inference_mode_enabled():
        return tensor.clone()
    with torch.inference_mode(False), torch.no_grad():
        return tensor.clone()


class _GradientCheck(torch.autograd.Function):
    """Copies tensors on the way forward, and passes their gradients through `check` on the way back."""

    @staticmethod
    def forward(context: Any, check: Any, *tensors: Tensor) -> tuple[Tensor, ...]:
        context.check = check
        return tuple(tensor.clone() for tensor in tensors)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return None, *context.check(gradients)


class Hooks:
    def __init__(
        self, run: Run, units: Mapping[str, Unit], limits: Mapping[str, object], gradients: bool
    ) -> None:
        self._run, self._units, self._limits, self._gradients = run, units, limits, gradients
        self._frames: list[_Frame] = []
        self._thread = threading.get_ident()
        self._is_over = False
        self.finished: dict[str, None] = {}
        """The units that have returned, in the order in which they first did."""

    @contextmanager
    def attached(self, parameters: Mapping[str, Tensor]) -> Iterator[None]:
        """The gradient of each of `parameters` is checked in a scope of that name."""
        with ExitStack() as handles:
            for unit in self._units.values():
                for module in unit.modules:
                    handles.enter_context(
                        module.register_forward_pre_hook(partial(self._before, unit), with_kwargs=True)
                    )
                    handles.enter_context(
                        module.register_forward_hook(partial(self._after, unit), with_kwargs=True)
                    )
            for name, parameter in parameters.items():
                if parameter.requires_grad:
                    handles.enter_context(parameter.register_hook(partial(self._check_parameter, name)))
            try:
                yield
            finally:
                self._is_over = True
        if self._frames:
            with self._run.guard():
                raise _engine.Error(f"{self._frames[-1].unit.name} was called, but never returned")

    def _before(self, unit: Unit, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._run.guard():
            if threading.get_ident() != self._thread and not self._gradients:
                raise _engine.Error(f"{unit.name} is called by another thread than the one that watches it")
            place = unit.modules.index(module)
            if place == 0:
                args, kwargs = self._begin(unit, args, kwargs)
            self._frame_of(unit, place).steps.append(
                [next((item for _, item in _tensors_in((args, kwargs))), None)]
            )
            return args, kwargs

    def _after(self, unit: Unit, module: Any, _args: object, _kwargs: object, result: Any) -> Any:
        with self._run.guard():
            place = unit.modules.index(module)
            frame = self._frame_of(unit, place + 1)
            frame.steps[-1].append(result)
            if place + 1 < len(unit.modules):
                return result
            self._frames.pop()
            self.finished[unit.name] = None
            return self._end(frame, result)

    def _frame_of(self, unit: Unit, steps: int) -> _Frame:
        if not self._frames or self._frames[-1].unit is not unit:
            raise _engine.Error(
                f"the modules of {unit.name} overlap with another's call, or one has raised an error"
            )
        if len(self._frames[-1].steps) != steps:
            raise _engine.Error(
                f"the modules of {unit.name} are not called once each in the order of the mapping"
            )
        return self._frames[-1]

    def _begin(self, unit: Unit, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        caller, source = self._frames[-1] if self._frames else None, _source_of(unit.modules[0])
        frame = _Frame(
            unit,
            ScopeCall(unit.name, source, caller.forward if caller else None),
            ScopeCall(f"{unit.name}.backward", source, caller.backward if caller else None),
        )
        self._frames.append(frame)
        arguments = {**{str(place): value for place, value in enumerate(args)}, **kwargs}
        originals = [tensor for _, tensor in _tensors_in(arguments)]
        frame.arguments = self._checked(frame.forward, INPUT, arguments, "")
        frame.arguments = self._with_gradients_checked(frame.backward, OUTPUT, frame.arguments, "grad_input")
        for (_, given), original in zip(_tensors_in(frame.arguments), originals, strict=True):
            if not given.is_inference():
                frame.stand_ins.append((given, original, given._version))
        values = list(frame.arguments.values())
        return tuple(values[: len(args)]), dict(zip(kwargs, values[len(args) :], strict=True))

    def _end(self, frame: _Frame, result: Any) -> Any:
        changed = [
            (given, original) for given, original, version in frame.stand_ins if given._version != version
        ]
        (first, *_), *later = frame.steps
        if later and all(
            step[0] is first and step[0] is not earlier[1]
            for step, earlier in zip(later, frame.steps, strict=False)
        ):
            # Modules that read one input side by side, as those for queries, keys and values do.
            self._checked(frame.forward, OUTPUT, torch.cat([step[1] for step in frame.steps], -1), "output")
            return result
        if not self._frames:
            self._warn_of_opaque_parts(frame.unit, result)
        returned = [tensor for _, tensor in _tensors_in(result)]
        if result is None:  # It can only have worked in place.
            returned = [tensor for _, tensor in _tensors_in(frame.arguments)]
            final = self._checked(frame.forward, OUTPUT, list(returned), "arguments")
        else:
            written = self._written_arguments(frame, changed, returned)
            result = self._checked(frame.forward, OUTPUT, result, "output")
            result = self._with_gradients_checked(frame.backward, INPUT, result, "grad_output")
            final = [tensor for _, tensor in _tensors_in(result)]
            if written:
                returned += written.values()
                final += self._checked(frame.forward, OUTPUT, written, "arguments").values()
        # The caller must see what the module has changed in place.
        restored = {id(given): original for given, original, _ in frame.stand_ins}
        aliases = {}
        for given, original in changed:
            latest = next((new for old, new in zip(returned, final, strict=True) if old is given), given)
            aliases[id(latest)] = original if latest is original else original.copy_(latest)
        _containers.mapped(frame.arguments, lambda _, leaf: restored.get(id(leaf), leaf), in_place=True)
        return _containers.mapped(result, lambda _, leaf: aliases.get(id(leaf), leaf), in_place=True)

    def _written_arguments(
        self, frame: _Frame, changed: list[tuple[Tensor, Tensor]], returned: list[Tensor]
    ) -> dict[str, Tensor]:
        """Those that the module has changed beside its result, as it would a cache.

        A result that reuses an argument's memory does not count, so that a port may work in place.
        """
        if torch.is_inference_mode_enabled():  # Then the recorded run could not see such changes.
            return {}
        written = set()
        for given, original in changed:
            is_returned = any(
                _memory_of(item) == _memory_of(given) and item.numel() == given.numel() for item in returned
            )
            if is_returned or _memory_of(given) in frame.reused:
                for outer in self._frames[-1:]:
                    outer.reused.add(_memory_of(original))
            else:
                written.add(id(given))
        return {path: tensor for path, tensor in _tensors_in(frame.arguments) if id(tensor) in written}

    @staticmethod
    def _warn_of_opaque_parts(unit: Unit, result: object) -> None:
        leaves = _containers.leaves_of(result, "output")
        opaque = [
            (path, leaf)
            for path, leaf in leaves
            if not (_is_checked(leaf, OUTPUT) or _containers.text_of(leaf))
        ]
        for path, leaf in opaque:
            message = f"{path} of {unit.name} is a {_arrays.type_name(leaf)}, which Assay cannot compare"
            if not any(_is_checked(other, OUTPUT) for _, other in leaves):
                raise TypeError(f"{message}; return tensors, or tuples, dicts or dataclasses of them")
            warnings.warn(message, stacklevel=1)

    def _enter(self, call: ScopeCall) -> None:
        caller = "" if call.caller is None else call.caller.path or call.caller.name
        call.path = self._run.scope_begin(call.name, *call.source, caller, call.path)

    def _checked(self, call: ScopeCall, role: _engine.Role, values: Any, name: str) -> Any:
        self._enter(call)
        try:
            return _containers.mapped(values, partial(self._checked_leaf, call, role), name, in_place=True)
        finally:
            self._run.scope_end()

    def _checked_leaf(self, call: ScopeCall, role: _engine.Role, name: str, value: Any) -> Any:
        if not _is_checked(value, role):
            return value
        if not isinstance(value, Tensor) or _sparse.is_sparse(value):
            Call(_engine.Role.CHECK, call.source, self._limits).make_item(self._run, name, value)
            return value
        # A scope keeps the name "inputs" for itself, and a keyword may have it too.
        name = f"{name}=" if name == "inputs" else name
        check = Call(role, call.source, self._limits)
        if not self._run.overwrites():
            return check.make(self._run, name, value)
        new = check.make(self._run, name, _copy_of(value))
        is_opaque = _arrays.is_float8(value) or (role is INPUT and value.is_inference())
        return value if not is_opaque and torch.equal(new, value) else new

    def _with_gradients_checked(self, call: ScopeCall, role: _engine.Role, values: Any, name: str) -> Any:
        tensors = {
            path: leaf
            for path, leaf in _containers.leaves_of(values, name)
            if isinstance(leaf, Tensor) and leaf.requires_grad
        }
        if not (self._gradients and tensors and torch.is_grad_enabled()):
            return values

        def check(gradients: tuple[Tensor, ...]) -> list[Tensor]:
            return list(
                self._check_gradients(call, role, dict(zip(tensors, gradients, strict=True))).values()
            )

        copies = dict(zip(tensors, _GradientCheck.apply(check, *tensors.values()), strict=True))
        return _containers.mapped(values, lambda path, leaf: copies.get(path, leaf), name, in_place=True)

    def _check_gradients(self, call: ScopeCall, role: _engine.Role, gradients: dict[str, Tensor]) -> Any:
        with self._run.guard():
            if self._is_over:
                raise _engine.Error("with gradients=True, call backward() inside the `with` block of watch")
            return self._checked(call, role, gradients, "")

    def _check_parameter(self, name: str, gradient: Tensor) -> Any:
        return self._check_gradients(ScopeCall(name, ("", 0), None), OUTPUT, {"grad": gradient})["grad"]


def _is_checked(value: object, role: _engine.Role) -> bool:
    """Arguments that are no tensors are mostly switches, which a port may well spell differently."""
    return isinstance(value, Tensor) or (
        role is OUTPUT and isinstance(value, np.ndarray | np.number | float | int | complex | str)
    )
