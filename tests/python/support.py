import importlib.util
import os
import subprocess
import sys

import numpy as np
import pytest
from program import ROOT

import keima

TINY = {"net.blocks": 1, "net.channels": 8, "selfplay.visits": 8, "train.generation_rows": 100}
TINY |= {"selfplay.batch_size": 2, "train.batch_size": 32, "engine.device": "cpu"}
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "build/python")}


def require_torch():
    """Skips without PyTorch, but fails in CI."""
    if importlib.util.find_spec("torch") is None:
        assert os.environ.get("CI") != "true", "PyTorch is not installed"
        pytest.skip("PyTorch is not installed", allow_module_level=True)


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


def random_position(size, moves, seed, rules="chinese"):
    random, position = np.random.default_rng(seed), keima.Position(size, rules=rules)
    for _ in range(moves):
        position.play(str(random.choice(position.legal_moves())))
    return position


def flat(planes, globals):
    """An evaluator that knows nothing."""
    return np.zeros((len(planes), planes[0, 0].size + 1)), np.zeros(len(planes))
