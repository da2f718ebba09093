"""What an installed program needs: its presets, and the PyTorch of a pip install."""

import os
import shutil
import subprocess
import tomllib

import pytest
from program import BINARY, ROOT, keima

PRESETS = sorted((ROOT / "configs").glob("*.toml"))
SMALL = ["--set=net.blocks=1", "--set=net.channels=8", "--device=cpu", "--generations=0"]


def stored_settings(folder, config):
    keima("train", "--run=9x9-gpu", "--config", config, *SMALL, cwd=folder)
    return tomllib.loads((folder / "9x9-gpu/config.toml").read_text())


def test_a_preset_by_name_equals_its_file_even_beside_a_run_of_that_name(tmp_path):
    (tmp_path / "named/9x9-gpu").mkdir(parents=True)
    named = stored_settings(tmp_path / "named", "9x9-gpu")
    from_file = stored_settings(tmp_path, ROOT / "configs/9x9-gpu.toml")
    assert named["selfplay"]["visits"] == 32
    del named["keima"], from_file["keima"]
    assert named == from_file


def test_a_file_wins_over_a_preset(tmp_path):
    (tmp_path / "19x19-gpu").write_text("[game]\nsize = 7\n")
    assert stored_settings(tmp_path, "19x19-gpu")["game"]["size"] == 7


def test_an_unknown_config_lists_the_presets(tmp_path):
    error = keima("gtp", "--config=9x9", status=1, cwd=tmp_path).stderr
    assert error.endswith(f"the presets are {', '.join(file.stem for file in PRESETS)}\n")


@pytest.fixture
def site(tmp_path):
    """The program as pip lays it out, with no PyTorch."""
    folder = tmp_path / "keima/bin"
    folder.mkdir(parents=True)
    shutil.copy(BINARY, folder)
    (folder / "libkeima_torch.so").touch()
    (folder / "pytorch-version").write_text("2.11\n")
    return tmp_path


def fake_torch(folder, version):
    folder.mkdir()
    (folder / "version.py").write_text(f"__all__ = ['__version__']\n__version__ = '{version}'\n")


def refusal(site, **variables):
    command = [site / "keima/bin/keima", "train", "--device=cpu", "--backend=torch"]
    done = subprocess.run(
        command, env=os.environ | variables, cwd=site, capture_output=True, text=True
    )
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_without_pytorch_it_names_the_extra(site):
    assert refusal(site).endswith("not installed: pip install 'keima[train]'")


@pytest.mark.parametrize("version", ["2.10.0+cpu", "2.1.1", "2.110.0"])
def test_another_version_of_pytorch_is_refused(site, version):
    fake_torch(site / "torch", version)
    assert f"needs PyTorch 2.11, but {site}/torch is {version}: pip install" in refusal(site)


def test_the_named_pytorch_wins_and_its_libtorch_is_loaded(site):
    fake_torch(site / "torch", "2.10.0")
    fake_torch(site / "other", "2.11.1+cu130")
    line = refusal(site, KEIMA_PYTORCH=str(site / "other"))
    assert f"could not be loaded: {site}/other/lib/libtorch.so" in line


def test_a_named_folder_that_is_not_pytorch(site):
    assert "KEIMA_PYTORCH is absent, which is not" in refusal(site, KEIMA_PYTORCH="absent")
