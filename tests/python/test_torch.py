"""assay.torch. `./dev libraries` installs PyTorch."""

import copy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from programs import python

import assay

torch = pytest.importorskip("torch")
nn = torch.nn
EXAMPLE = Path(__file__).parents[2] / "examples/model/transformer.py"
X = torch.randn(5, 8, generator=torch.Generator().manual_seed(0))


class Function(nn.Module):
    """Its forward is `function(self, ...)`."""

    def __init__(self, function, **children):
        super().__init__()
        self.function = function
        for name, child in children.items():
            setattr(self, name, child)

    def forward(self, *args, **kwargs):
        return self.function(self, *args, **kwargs)


def residual():
    torch.manual_seed(1)
    blocks = (
        Function(lambda m, x: x + m.b(m.act(m.a(x))), a=nn.Linear(8, 8), act=nn.ReLU(), b=nn.Linear(8, 8))
        for _ in range(3)
    )
    return nn.Sequential(*blocks)


def faulty(reference, port, *inputs, **options):
    report = assay.torch.compare_modules(reference, port, *(inputs or [X]), **options)
    assert report.verdict == ("different" if report.faulty else "same"), report
    return report.faulty


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("bugs", [[], ["--bugs"]])
def test_the_example_names_exactly_its_two_bugs(dtype, bugs):
    done = subprocess.run([sys.executable, EXAMPLE, "--dtype", dtype, *bugs], capture_output=True, text=True)
    assert done.returncode == len(bugs), done.stdout + done.stderr
    assert ("kernels are faulty: blocks.2.mlp.1, blocks.0.attention\n" in done.stdout) == bool(bugs)


@pytest.mark.parametrize("context", [torch.no_grad, torch.enable_grad, torch.inference_mode])
def test_every_faulty_module_is_named_and_no_parent(context, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    reference, port, given = residual(), residual(), X.clone()
    port[0].act, port[2].b.bias.data[3] = nn.Tanh(), 9
    weights = copy.deepcopy(port.state_dict())
    with context():
        report = assay.torch.compare_modules(reference, port, given)
    assert (
        report.faulty
        == [scope["name"] for scope in report.scopes if scope["verdict"] != "same"]
        == ["0.act", "2.b"]
    )
    assert report.scopes[-1]["name"] == "model"
    assay.assert_close([given, port.state_dict()], [X, weights])
    assert list(tmp_path.iterdir()) == []
    assert not any(module._forward_hooks or module._forward_pre_hooks for module in port.modules())


def test_a_fault_between_two_children_is_their_parents():
    port = residual()
    port[1].function = lambda m, x: x + m.b(2 * m.act(m.a(x)))
    port[1].a.weight.data *= 2
    report = assay.torch.compare_modules(residual(), port, X)
    assert report.faulty == ["1.a", "1"]
    assert "1 is faulty, since its own code gives a wrong input to 1.b" in str(report)


def test_tuples_dicts_keywords_and_repeated_calls():
    def model(factor):
        split = Function(lambda m, x, *, inputs, flag: {"sum": x + inputs[0], "parts": (x * factor, None)})

        def forward(m, x, other):
            first = m.split(x, inputs=[other], flag=True)
            return m.split(first["parts"][0], inputs=[first["sum"]], flag=False)

        return Function(forward, split=split)

    assert faulty(model(2), model(2), X, kwargs={"other": X + 1}) == []
    report = assay.torch.compare_modules(model(2), model(3), X, kwargs={"other": X + 1})
    (scope,) = (scope for scope in report.scopes if scope["verdict"] != "same")
    assert (scope["name"], scope["failed_calls"], scope["failed_outputs"]) == ("split", 2, ["output/parts/0"])


@pytest.mark.parametrize("gradients", [False, True])
@pytest.mark.parametrize("returns", [True, False])
def test_a_change_in_place_reaches_the_caller(returns, gradients):
    def model(factor, low):
        def forward(m, x):
            y = m.scale(x) + 0
            m.clamp(y)
            return m.last(y)

        clamp = Function(lambda m, y: (y.clamp_(low), None)[0 if returns else 1])
        return Function(forward, scale=Function(lambda m, x: x * factor), clamp=clamp, last=nn.Tanh())

    assert faulty(model(2, 0), model(2, 0), gradients=gradients) == []
    assert faulty(model(2, 0), model(2.00001, 0), rtol=1e-4, gradients=gradients) == []
    assert [name for name in faulty(model(2, 0), model(3, 1), gradients=gradients) if "." not in name] == [
        "scale",
        "clamp",
    ]


def test_a_port_may_work_in_place_where_the_reference_does_not():
    port = residual()
    port[1].act.inplace = True
    assert faulty(residual(), port) == []


def test_a_wrong_buffer_that_a_module_returns_is_not_mended():
    def model(value):
        return Function(
            lambda m, x: x + m.table(), table=Function(lambda m: m.cache, cache=torch.full((8,), value))
        )

    port = model(2.0)
    assert faulty(model(1.0), port) == faulty(model(1.0), port) == ["table"]


def test_a_mapping_renames_and_fuses():
    reference = Function(lambda m, x: m.h(x), h=residual())

    def port(activation):
        def block(old):
            fused = Function(lambda m, x: activation(x @ old.a.weight.T + old.a.bias))
            return Function(lambda m, x: x + m.b(m.up(x)), up=fused, b=old.b)

        return Function(lambda m, x: m.layers(x), layers=nn.Sequential(*map(block, residual())))

    mapping = {"h": "layers", ("h.*.a", "h.*.act"): "layers.*.up"}
    assert faulty(reference, port(torch.relu), mapping=mapping, scaled=1e-6) == []
    assert faulty(reference, port(torch.tanh), mapping=mapping, scaled=1e-6) == [
        f"layers.{i}.up" for i in range(3)
    ]
    report = assay.torch.compare_modules(reference, port(torch.tanh), X, scaled=1e-6)
    assert (report.faulty, "have no partner" in report.warnings[0]) == (["model"], True)
    with pytest.raises(ValueError, match="matches no module"):
        assay.torch.compare_modules(reference, reference, X, mapping={"blocks": "h"})


def test_modules_that_share_an_input_are_fused_side_by_side():
    reference = Function(lambda m, x: m.q(x) * m.k(x), q=nn.Tanh(), k=nn.ReLU())

    def port(second):
        fused = Function(lambda m, x: torch.cat([x.tanh(), second(x)], -1))
        return Function(lambda m, x: torch.mul(*m.qk(x).chunk(2, -1)), qk=fused)

    assert [
        faulty(reference, port(second), mapping={("q", "k"): "qk"}) for second in (torch.relu, torch.abs)
    ] == [[], ["qk"]]


def test_a_module_that_the_port_never_calls_is_tested_within_its_parent():
    for activation, expected in ((torch.relu, []), (torch.tanh, ["1"])):
        port = residual()
        port[1].function = lambda m, x, activation=activation: x + m.b(activation(m.a(x)))
        assert faulty(residual(), port) == expected


def test_gradients_show_a_fault_that_the_forward_pass_does_not():
    port = residual()
    port[1].act = Function(lambda m, x: x + (x.relu() - x).detach())
    assert faulty(residual(), port, scaled=1e-6) == []
    assert faulty(residual(), port, scaled=1e-6, gradients=True) == ["1.act.backward"]
    assert all(parameter.grad is None for parameter in port.parameters())
    port = residual()
    port[2].b.forward = lambda x: nn.functional.linear(x, port[2].b.weight.detach(), port[2].b.bias)
    report = assay.torch.compare_modules(residual(), port, X, gradients=True)
    assert [scope["name"] for scope in report.scopes if scope["verdict"] != "same"] == ["2.b.weight.grad"]


def test_a_port_of_another_type_needs_the_switch():
    port = residual().bfloat16()
    assert faulty(residual(), port, rel_l2=0.02, allow_type_change=True) == []
    with pytest.raises(RuntimeError, match="dtype"):
        assay.torch.compare_modules(residual(), port, X, rel_l2=0.02)


def test_a_result_that_cannot_be_compared_is_no_pass():
    model = Function(lambda m, x: torch.distributions.Normal(x, 1))
    with pytest.raises(TypeError, match="Normal, which Assay cannot compare"):
        assay.torch.compare_modules(model, model, X)


def test_dropout_draws_the_same_numbers_and_a_child_may_be_called_model():
    reference, port = (Function(lambda m, x, k=k: k * m.model(x), model=nn.Dropout()) for k in (1, 2))
    assert (faulty(reference, reference), faulty(reference, port)) == ([], ["(root)"])


def test_watch_records_verifies_and_replays(run):
    code = """
        import torch
        torch.manual_seed(0)
        from torch import nn
        model = nn.Sequential(*(nn.Sequential(nn.Linear(4, 4), nn.Tanh()) for _ in range(2)))
        model[1][0].bias.data += float(sys.argv[1])
        with assay.torch.watch(model):
            while len(sys.argv) > 2 and assay.replay_next(sys.argv[2]):
                model.get_submodule(sys.argv[2])(torch.zeros(assay.recorded_shape(f"{sys.argv[2]}/inputs/0")))
            for rows in [2, 3] if len(sys.argv) == 2 else []:
                model(torch.randn(rows, 4))
    """
    run("record", python(code, "0"))
    assert "1 of 7 kernels is faulty: 1.0\n" in run("verify", python(code, "1"), "--resync", status=1)
    run("replay", python(code, "1", "0"))
    assert "1 of 3 kernels is faulty: 1.0\n" in run("replay", python(code, "1", "1"), status=1)


def test_watch_takes_the_fixture(tmp_path):
    def conclude(model, recording=False):
        golden = assay.Golden(tmp_path / "a.h5", tmp_path / "a.fp", recording, False, not recording)
        with assay.torch.watch(model, golden):
            model(X)
        golden._conclude()
        golden._close(True)

    port = residual()
    conclude(port, recording=True)
    conclude(port)
    port[1].act = nn.Tanh()
    with pytest.raises(AssertionError, match=r"is faulty: 1\.act"):
        conclude(port)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("this machine has no GPU")
    return request.param


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16, torch.int16])
def test_tensors_on_a_device_get_the_hosts_counts(device, dtype):
    reference = (100 * torch.randn(600, 1000, generator=torch.Generator().manual_seed(2))).to(dtype)
    candidate = reference.clone()
    candidate[::50, 7] += 64
    for view in (lambda tensor: tensor, lambda tensor: tensor.T[1:]):
        sides = (view(tensor.to(device)) for tensor in (reference, candidate))
        assert assay.compare(*sides, atol=1).arrays[0]["mismatches"] == 12
        assay.assert_close(view(reference.to(device)), view(reference))


def test_a_port_on_a_device_is_resynced_there(device):
    port = residual().to(device)
    port[1].act = nn.GELU()
    assert assay.torch.compare_modules(residual(), port, X, rel_l2=1e-5).faulty == ["1.act"]


@pytest.mark.parametrize("gradients", [False, True])
def test_what_a_module_writes_into_an_argument_is_an_output(gradients):
    def model(factor):
        store = Function(lambda m, x, cache: (cache.copy_(x * factor), x + 1)[1])
        return Function(lambda m, x, cache: m.store(x, cache), store=store)

    def blamed(port):
        return [name for name in faulty(model(1), port, X, 0 * X, gradients=gradients) if "." not in name]

    assert (blamed(model(1)), blamed(model(2))) == ([], ["store"])


def test_a_first_layer_may_work_in_place():
    assert (
        faulty(*(nn.Sequential(nn.Sequential(nn.ReLU(inplace), nn.Tanh())) for inplace in (False, True)))
        == []
    )


def test_text_that_a_module_returns_is_compared():
    cat, dog = (Function(lambda m, x, label=label: (x, label)) for label in ("cat", "dog"))
    assert (faulty(cat, cat, atol=100), faulty(cat, dog, atol=100)) == ([], ["model"])


def test_a_layer_that_the_port_has_frozen_fails():
    port = residual()
    port[1].a.requires_grad_(False)
    report = assay.torch.compare_modules(residual(), port, X, gradients=True)
    assert (report.verdict, "1.a.weight.grad" in str(report)) == ("different", True)
    assert faulty(port, copy.deepcopy(port), gradients=True) == []
