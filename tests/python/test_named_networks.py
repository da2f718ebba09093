import pickle
from pathlib import Path

import pytest
from program import ROOT

import keima


def saved(network, folder):
    network.save(folder / "saved")
    return (folder / "saved").read_bytes()


@pytest.mark.parametrize("name", ["default", "zero"])
def test_a_built_in_network_loads_by_name(name, tmp_path):
    wanted = saved(keima.Network.load(ROOT / f"weights/{name}.safetensors"), tmp_path)
    assert saved(keima.Network.load(name), tmp_path) == wanted
    assert saved(pickle.loads(pickle.dumps(keima.Network(name))), tmp_path) == wanted


def test_a_path_object_is_never_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(keima.Error, match="zero"):
        keima.Network(Path("zero"))


def test_python_says_how_to_fetch_and_ignores_the_chosen_network(tmp_path, monkeypatch):
    wanted = saved(keima.Network(), tmp_path)
    monkeypatch.setenv("KEIMA_NETWORKS", str(tmp_path))
    (tmp_path / "chosen.txt").write_text("b10c128\n")
    with pytest.raises(keima.Error, match="keima net get b10c128"):
        keima.Network("b10c128")
    assert saved(keima.Network(), tmp_path) == wanted
