"""Marks the tests that `scripts/test --quick` leaves out. A single test can mark itself too."""

import os

import pytest

# These start Chromium, KataGo and Ray, which the quick tests do not install.
SLOW_FIXTURES = {"browser", "katago", "lab"}
# Most tests in these files train for several generations, play many games or load PyTorch.
SLOW_FILES = {
    "test_cmake_install.py",
    "test_devices.py",
    "test_distil.py",
    "test_first_contact.py",
    "test_growth.py",
    "test_installed.py",
    "test_learning_scores.py",
    "test_lineage.py",
    "test_no_silent_failure.py",
    "test_nothing_lost.py",
    "test_rate.py",
    "test_slurm.py",
    "test_torch.py",
    "test_unfinished.py",
}

# This folder can never exist, so no test sees the user's networks, or leaves one for another test.
# It is no fixture, since some modules copy the environment as they are imported.
os.environ["KEIMA_NETWORKS"] = os.path.join(os.devnull, "networks")


@pytest.fixture(scope="session", autouse=True)
def first_contact_folder(tmp_path_factory: pytest.TempPathFactory) -> None:
    """Keeps the results for stand-in GPUs out of the user's cache."""
    os.environ["KEIMA_FIRST_CONTACT"] = str(tmp_path_factory.mktemp("first-contact"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if item.path.name in SLOW_FILES or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
