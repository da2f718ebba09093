import doctest
import re
import runpy

import numpy as np
import pytest
from program import ROOT, keima_json
from support import python, random_position, require_torch

import keima

require_torch()

import torch  # noqa: E402
from torch.nn.utils import prune  # noqa: E402

import keima.torch  # noqa: E402


def assert_same(tensors, arrays):
    assert tensors.keys() == arrays.keys()
    for key, array in arrays.items():
        assert tensors[key].detach().numpy() == pytest.approx(array, abs=2e-3), key


@pytest.mark.parametrize("size", [9, (7, 4)])
def test_a_network_survives_the_round_trip(tmp_path, size):
    network = keima.Network.load()
    features = keima.features(random_position(size, moves, moves) for moves in range(0, 40, 5))
    module = keima.torch.load()
    assert_same(module(*map(torch.from_numpy, features)), network(*features, precision="fp32"))
    keima.torch.save(module, tmp_path / "net.safetensors")
    back = keima.Network.load(tmp_path / "net.safetensors")
    assert back.notes == network.notes
    for key, array in network(*features).items():
        assert np.array_equal(back(*features)[key], array)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_what_pytorch_learns_on_mixed_sizes_reaches_the_engine(tmp_path):
    games = [game for size in (4, 6) for game in keima.selfplay(games=2, size=size, seed=1)]
    rows = keima.Dataset(games)
    module = keima.torch.Module(keima.Network.new(3, 8, seed=1)).train()
    optimiser, losses = torch.optim.AdamW(module.parameters(), 0.01), []
    [batch] = torch.utils.data.DataLoader(rows, len(rows), num_workers=1)
    for _ in range(10):
        policy = module(batch["planes"], batch["globals"])["policy"]
        losses.append(torch.nn.functional.cross_entropy(policy, batch["policy"]))
        optimiser.zero_grad()
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]

    keima.torch.save(module, tmp_path / "net.safetensors")
    assert keima_json("net", "info", tmp_path / "net.safetensors")["blocks"] == 3
    padded = module.eval()(batch["planes"][:3], batch["globals"][:3])
    points = padded["policy"][:, :-1].view(3, 6, 6)[:, :4, :4].flatten(1)
    padded["policy"] = torch.cat([points, padded["policy"][:, -1:]], 1)
    padded["ownership"] = padded["ownership"][:, :4, :4]
    small = batch["planes"][:3, :, :4, :4], batch["globals"][:3]
    assert_same(padded, keima.Network.load(tmp_path / "net.safetensors")(*small, precision="fp32"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda module: module.add_module("head", torch.nn.Linear(2, 2)), "'head' was added"),
        (lambda module: module.layers.update({"drop": torch.nn.Dropout()}), "'layers.drop'"),
        (lambda module: module.layers.update({"stem_norm": torch.nn.Identity()}), "replaced"),
        (lambda module: setattr(module.layers["stem_norm"], "eps", 0.1), "eps"),
        (lambda module: setattr(module, "gain", torch.nn.Parameter(torch.ones(1))), "'gain'"),
    ],
)
def test_a_change_that_the_file_cannot_hold_is_refused(tmp_path, change, cause):
    module = keima.torch.Module(keima.Network.new(1, 8, seed=1))
    change(module)
    with pytest.raises(keima.UsageError, match=cause):
        keima.torch.save(module, tmp_path / "net.safetensors")
    assert not list(tmp_path.iterdir())


def test_a_pruned_or_parametrised_layer_is_saved_as_its_plain_weights():
    module = keima.torch.Module(keima.Network.new(1, 8, seed=1))
    first, second, *_ = (each for each in module.modules() if isinstance(each, torch.nn.Conv2d))
    prune.l1_unstructured(first, "weight", 0.5)
    torch.nn.utils.parametrizations.weight_norm(second)
    features = keima.features([random_position(5, 6, 1)])
    outputs = module(*map(torch.from_numpy, features))
    assert_same(outputs, module.to_network()(*features, precision="fp32"))


def test_searching_with_a_module_leaves_it_as_it_was():
    module = keima.torch.load().train()
    module.layers["stem_norm"].eval()
    keima.search(keima.Position(), module, visits=200, threads=2)
    assert module.training and not module.layers["stem_norm"].training
    assert module.to_network().notes == keima.Network.load().notes


@pytest.mark.parametrize("first", ["keima", "torch"])
def test_either_may_be_imported_first(first):
    script = f"""
import {first}
if "{first}" == "keima":
    keima.search(keima.Position(), visits=5)
    assert "libtorch" not in open("/proc/self/maps").read()
import torch, keima.torch
print(keima.search(keima.Position(), keima.torch.load(), visits=5).visits)
"""
    assert python("-c", script).stdout == "5\n"


def test_without_pytorch_the_extra_is_named():
    script = """
import sys
sys.modules["torch"] = None
try:
    import keima.torch
except ImportError as error:
    print(error)
"""
    assert "keima[train]" in python("-c", script).stdout


def test_the_examples_in_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs/python.md"), False, encoding="utf-8")
    assert failed == 0 and attempted > 30


def test_the_example_in_the_readme(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1], {})
    assert re.fullmatch(r"[A-J][1-9]\n", capsys.readouterr().out)


def test_a_transformer_learns_to_beat_random(capsys):
    example = ROOT / "examples/transformer_5x5.py"
    assert len(example.read_text().splitlines()) < 100
    runpy.run_path(str(example), run_name="__main__")
    before, after = map(int, re.findall(r"(\d+)% against random", capsys.readouterr().out))
    assert after >= 80 and after > before


def test_a_network_with_changed_weights_no_longer_claims_its_self_play(tmp_path):
    shipped = keima.Network.load("zero")
    bias = shipped.tensors()["pass.out.bias"]
    for change, is_claimed in [(0, True), (1, False)]:
        shipped.with_tensors({"pass.out.bias": bias + change}).save(tmp_path / "net")
        info = keima_json("net", "info", tmp_path / "net")
        assert (info["capabilities"]["selfplay"] is not None) == is_claimed
        assert ("trained_on" in info) == is_claimed
