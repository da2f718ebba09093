import pickle

import numpy as np
import pytest
from katago import keima_outputs
from katago_file import write_network
from program import ROOT
from support import random_position, require_torch

import keima

require_torch()
import torch  # noqa: E402

import keima.torch  # noqa: E402

POSITIONS = [random_position(7, 25, 1, "japanese"), random_position(7, 30, 2, "aga")]


@pytest.fixture
def path(tmp_path):
    return write_network(tmp_path, 17)


def test_it_evaluates_as_the_command_does(path, tmp_path):
    files = [tmp_path / "0.sgf", tmp_path / "1.sgf"]
    for file, position in zip(files, POSITIONS, strict=True):
        file.write_text(position.to_sgf())
    network = pickle.loads(pickle.dumps(keima.Network.load(path)))
    got = network.evaluate(POSITIONS)
    for row, wanted in enumerate(keima_outputs(path, files)):
        assert got.policy[row] == pytest.approx([p or 0 for p in wanted["policy"]], abs=1e-5)
        assert got.winrate[row] == pytest.approx(wanted["winrate"], abs=1e-5)
        assert got.score[row] == pytest.approx(wanted["score"], abs=1e-3)
    assert keima.search(POSITIONS[0], network=network, visits=8).visits >= 8


def test_the_module_is_the_same_network_even_on_a_padded_board(path):
    network, module = keima.Network.load(path), keima.torch.load(path)
    planes, globals_ = network.features(POSITIONS)
    wanted = network(planes, globals_, precision="fp32")
    padded = np.pad(planes, [(0, 0), (0, 0), (0, 2), (0, 1)])
    with torch.no_grad():
        got = module(torch.from_numpy(planes), torch.from_numpy(globals_))
        wider = module(torch.from_numpy(padded), torch.from_numpy(globals_))
    for name, values in wanted.items():
        np.testing.assert_allclose(got[name], values, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(wider["score"], wanted["score"], atol=1e-3)
    np.testing.assert_allclose(wider["ownership"][:, :7, :7], wanted["ownership"], atol=1e-4)
    with pytest.raises(keima.UsageError, match="to_network"):
        keima.torch.evaluator(module)


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_transformer_keeps_its_meaning(path, is_saved):
    """The figures are from the release that saved it, which gave KataGo's for its transformers."""
    network = keima.Network.load(ROOT / "tests/fixtures/katago-1.safetensors" if is_saved else path)
    got = network.evaluate(POSITIONS, precision="fp32")
    released = [0.2089, 0.7473, 43.7036, -65.4509, 0.0323, 0.0179]
    assert [*got.winrate, *got.score, *got.policy[:, -1]] == pytest.approx(released, abs=1e-3)
