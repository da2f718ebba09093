"""Marks the tests that `scripts/test --quick` leaves out. A single test can mark itself too."""

import pytest

# These start Chromium, KataGo and Ray, which the quick tests do not install.
SLOW_FIXTURES = {"browser", "katago", "lab"}
# Most tests in these files train for several generations, play many games or load PyTorch.
SLOW_FILES = {
    "test_cmake_install.py",
    "test_devices.py",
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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if item.path.name in SLOW_FILES or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
