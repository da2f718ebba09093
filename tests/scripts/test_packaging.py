"""The quick part of packaging. scripts/package-test builds and installs the packages."""

import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from lib import wheel_inputs
from lib.wheel_inputs import ROOT, pins

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_the_extra_brings_the_torch_that_the_wheel_is_built_against():
    [torch] = PROJECT["project"]["optional-dependencies"]["train"]
    assert torch in pins("wheel")


def test_the_build_requires_the_pinned_rattler():
    [rattler] = pins("rattler")
    assert rattler in PROJECT["build-system"]["requires"]


def test_pip_and_the_scripts_read_the_same_pins():
    script = 'source "$0/scripts/lib/common.sh"; pins bundle'
    listing = subprocess.check_output(["bash", "-c", script, ROOT], text=True)
    assert "fmt=" in listing
    assert pins("bundle") == listing.split()


@pytest.fixture
def offline_checkout(tmp_path, monkeypatch):
    (tmp_path / "scripts/lib").mkdir(parents=True)
    (tmp_path / "scripts/pins.txt").write_text("[bundle]\nfmt=11  # a comment\n")
    (tmp_path / "scripts/lib/fetch_package.py").write_text("raise SystemExit(1)")
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle/library").touch()
    monkeypatch.setattr(wheel_inputs, "ROOT", tmp_path)
    return tmp_path


def test_a_current_bundle_needs_no_network(offline_checkout):
    (offline_checkout / "bundle/packages.txt").write_text("fmt=11\n")
    wheel_inputs.gather_bundle(offline_checkout / "gathered")
    assert (offline_checkout / "gathered/library").exists()


def test_a_stale_bundle_is_passed_over(offline_checkout):
    (offline_checkout / "bundle/packages.txt").write_text("fmt=10\n")
    with pytest.raises(SystemExit, match="could not fetch from conda-forge"):
        wheel_inputs.gather_bundle(offline_checkout / "gathered")


def test_the_program_is_told_of_pythons_torch_unless_the_user_names_one(tmp_path, monkeypatch):
    environment = runpy.run_path(str(ROOT / "python/keima/_program.py"))["environment"]
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("raise RuntimeError('it must not be imported')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.delenv("KEIMA_PYTORCH", raising=False)
    assert Path(environment()["KEIMA_PYTORCH"]) == tmp_path / "torch"
    monkeypatch.setenv("KEIMA_PYTORCH", "mine")
    assert environment()["KEIMA_PYTORCH"] == "mine"
