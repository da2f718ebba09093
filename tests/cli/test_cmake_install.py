import shutil
import subprocess

import pytest
from program import BINARY, TINY, keima, metrics


def test_cmake_installs_a_program_that_trains_after_being_moved(tmp_path):
    if not (BINARY.parent / "cmake_install.cmake").exists():
        pytest.skip("the program is not in a build folder")
    subprocess.run(["cmake", "--install", BINARY.parent, "--prefix", tmp_path / "a"], check=True)
    program = shutil.move(tmp_path / "a", tmp_path / "b c") / "bin/keima"
    keima("train", "--run", tmp_path / "run", "--generations=1", *TINY, binary=program)
    assert metrics(tmp_path / "run")[0]["samples"] > 0
