"""Tests a PyTorch model one module at a time. Importing `assay` alone does not import PyTorch."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn import Module

from assay import _containers, _engine
from assay._golden import FixtureRun, Golden
from assay._limits import Limits, engine_limits
from assay._report import Report, raise_unless_same
from assay._runs import PROCESS
from assay._torch_hooks import Hooks
from assay._torch_names import Names, Unit, units_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["compare_modules", "watch"]


def _parameters_of(model: Module, units: Mapping[str, Unit]) -> dict[str, Tensor]:
    """By the names of the scopes for their gradients."""
    scopes = {id(unit.modules[0]): unit.name for unit in units.values() if len(unit.modules) == 1}
    parameters = {}
    for path, parameter in model.named_parameters():
        owner, _, own = path.rpartition(".")
        if scope := scopes.get(id(model.get_submodule(owner))):
            parameters[f"{scope}.{own}.grad"] = parameter
    return parameters


def watch(
    model: Module,
    golden: Golden | None = None,
    *,
    mapping: Names | None = None,
    gradients: bool = False,
    **limits: Unpack[Limits],
) -> AbstractContextManager[None]:
    """Inside `with watch(model):`, each call of a module is a scope, whose inputs and outputs are checked.

    The checks go to pytest's `golden` if it is given, and otherwise to the run of `assay record`, `verify` or
    `replay`. Without either, nothing is done. `mapping` renames, joins or leaves out modules.
    """
    engine_limits(limits)
    units = units_of(model, mapping or {})
    if golden is None and not _engine.checks_are_on():
        return nullcontext()
    hooks = Hooks(PROCESS if golden is None else FixtureRun(golden), units, limits, gradients)
    return hooks.attached(_parameters_of(model, units) if gradients else {})


class _OwnRun:
    """A run that collects its differences, and raises for none."""

    def __init__(self, run: _engine.Run) -> None:
        self.overwrites, self.check = run.overwrites, run.check
        self.scope_begin, self.scope_end = run.scope_begin, run.scope_end

    @contextmanager
    def guard(self) -> Iterator[None]:
        yield


class _ModuleReport(Report):
    def __init__(self, report: _engine.Report, order: Sequence[str], /) -> None:
        super().__init__(report)
        self._places = {name: place for place, name in enumerate(order)}

    @cached_property
    def scopes(self) -> list[dict[str, Any]]:
        """A module comes before the one that calls it."""
        return sorted(
            Report(self._report).scopes, key=lambda scope: self._places.get(scope["name"], len(self._places))
        )


def _own_copy(inputs: Any, model: Module, converts: bool, gradients: bool) -> Any:
    parameter = next(
        (item for item in model.parameters() if item.is_floating_point() and item.element_size() > 1), None
    )

    def copy(value: Tensor) -> Tensor:
        value = value.detach().to(value.device if parameter is None else parameter.device, copy=True)
        if converts and parameter is not None and value.is_floating_point():
            value = value.to(parameter.dtype)
        # A module may change its input in place, which PyTorch forbids for a leaf.
        return value.requires_grad_().clone() if gradients and value.is_floating_point() else value

    tensors = {id(leaf): copy(leaf) for _, leaf in _containers.leaves_of(inputs) if isinstance(leaf, Tensor)}
    return deepcopy(inputs, tensors)


def _run_backward(result: object, model: Module, inputs: object) -> None:
    """From fixed random gradients, and without touching any parameter's `grad`."""

    def differentiable(value: object) -> list[Tensor]:
        leaves = sorted(_containers.leaves_of(value), key=lambda item: item[0])
        return [leaf for _, leaf in leaves if isinstance(leaf, Tensor) and leaf.requires_grad]

    outputs, generator = differentiable(result), torch.Generator().manual_seed(0)
    if not outputs:
        raise ValueError("gradients=True, but nothing that the model returns has a gradient")
    seeds = [torch.randn(output.shape, generator=generator).to(output) for output in outputs]
    torch.autograd.grad(
        outputs,
        [*differentiable(list(model.parameters())), *differentiable(inputs)],
        seeds,
        allow_unused=True,
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def compare_modules(
    reference: Module,
    port: Module,
    *inputs: object,
    kwargs: Mapping[str, object] | None = None,
    mapping: Names | None = None,
    gradients: bool = False,
    **limits: Unpack[Limits],
) -> Report:
    """Runs both on copies of the inputs. Each module of the port starts from the reference's values.

    The report's `faulty` lists the port's faulty modules, innermost first. `mapping` gives the port's name
    for each of the reference's modules that it has renamed or fused. A module that only one side has is
    tested as part of its parent. With `allow_type_change`, floating inputs are converted to the type of the
    port's parameters.
    """
    engine_limits(limits)
    models, arguments = (reference, port), (inputs, dict(kwargs or {}))
    units = [units_of(reference, mapping or {}), units_of(port, {})]
    # The root's name depends on those of the others.
    root, own_root = next(iter(units[1])), next(iter(units[0]))
    units[0] = {root: Unit(root, (reference,))} | {
        name: unit for name, unit in units[0].items() if name not in (root, own_root)
    }
    unpaired = [
        f"{name} of the {side}"
        for side, own, other in (("reference", *units), ("port", *units[::-1]))
        for name in own
        if name not in other
    ]
    units = [
        {name: unit for name, unit in own.items() if name in other} for own, other in (units, units[::-1])
    ]
    parameters = [
        _parameters_of(model, own) if gradients else {} for model, own in zip(models, units, strict=True)
    ]
    trained = {
        name
        for name, values in parameters[0].items()
        if values.shape == getattr(parameters[1].get(name), "shape", None)
    }

    def run_model(side: int, run: _engine.Run) -> Hooks:
        hooks = Hooks(_OwnRun(run), units[side], limits, gradients)
        args, keywords = _own_copy(
            arguments, models[side], side == 1 and bool(limits.get("allow_type_change")), gradients
        )
        checked = {name: values for name, values in parameters[side].items() if name in trained}
        # Both sides draw the same random numbers, as for dropout.
        with hooks.attached(checked), torch.random.fork_rng(), torch.set_grad_enabled(gradients):
            result = models[side](*args, **keywords)
            if gradients:
                _run_backward(result, models[side], (args, keywords))
        return hooks

    with tempfile.TemporaryDirectory() as folder:
        golden = os.fsencode(os.path.join(folder, "reference.h5"))
        run = _engine.Run(golden, "record", "")
        try:
            recorded = run_model(0, run).finished
            raise_unless_same(run.finish(set(), "the reference"))
            run.close(True)
            units[1] = {name: unit for name, unit in units[1].items() if name in recorded}
            run = _engine.Run(golden, "verify", "--resync")
            verified = run_model(1, run).finished
            uncalled = [name for name in recorded if name not in verified]
            report = run.finish({*uncalled, *(f"{name}.backward" for name in uncalled)}, "the reference")
        finally:
            run.close(False)
    if unpaired:
        report.warn(
            f"these modules have no partner, and were tested within their parents: {_listed(unpaired)}"
        )
    if uncalled:
        report.warn(
            f"the port never calls these, which were tested within their parents: {_listed(uncalled)}"
        )
    if lone := sorted((parameters[0].keys() | parameters[1].keys()) - trained):
        report.warn(
            f"these parameters have no partner, so their gradients were not compared: {_listed(lone)}"
        )
    return _ModuleReport(report, list(verified))
