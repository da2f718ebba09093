import os
import shutil
from contextlib import ExitStack

import pytest
from katago import KataGo
from program import BINARY, TINY, keima, start

from lib.gtp_process import GtpProcess


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished") / "run"
    keima("train", "--run", folder, "--generations=2", "--seed=1", *TINY)
    return folder


@pytest.fixture
def run(finished_run, tmp_path):
    """A run of two generations that the test may change."""
    return shutil.copytree(finished_run, tmp_path / "my rün")


@pytest.fixture(scope="session")
def katago():
    """Skips the test if scripts/test could not install KataGo, but fails it in CI."""
    if "KEIMA_KATAGO" not in os.environ:
        assert os.environ.get("CI") != "true", "KataGo is not installed"
        pytest.skip("KataGo is not installed: KEIMA_KATAGO names its conda environment")
    return KataGo()


@pytest.fixture
def networks(tmp_path, monkeypatch):
    """The folder of fetched networks, which does not exist yet."""
    folder = tmp_path / "my nets\\ü"
    monkeypatch.setenv("KEIMA_NETWORKS", str(folder))
    return folder


@pytest.fixture
def background():
    """Starts the program, and ends it with the test."""
    processes = []

    def launch(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    yield launch
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def gtp():
    """Starts `keima gtp`, and ends it with the test."""
    with ExitStack() as stack:

        def launch(*flags, **options):
            command = [BINARY, "gtp", "--device=cpu", "--seed=1", *flags]
            return stack.enter_context(GtpProcess(command, **options))

        yield launch
