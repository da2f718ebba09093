"""The cache around clang-tidy, with a fake that objects to the word BAD."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TIDY = Path(__file__).resolve().parents[2] / "scripts/lib/tidy.py"
FAKE = """#!/bin/bash
[[ $1 != --version ]] || { echo "LLVM version ${VERSION:-1}"; exit; }
echo "$*" >>"${0%/*}/calls"
! grep -q BAD "$2" || { echo "$2:1:1: error: bad"; exit 1; }
"""
FILES = {
    ".clang-tidy": "Checks: '*'",
    "core/a.cpp": '#include "core/a.h"',
    "core/a.h": '#include <vector>\n#include "deep.h"',
    "core/deep.h": "",
    "core/b.cpp": "",
}


def make_project(root, flag="-O2"):
    (root / "core").mkdir(parents=True, exist_ok=True)
    for name, text in FILES.items():
        (root / name).write_text(text)
    compiler = os.environ.get("CXX") or shutil.which("c++")
    commands = [
        {
            "directory": str(root),
            "file": str(source),
            "command": shlex.join([compiler, f"-I{root}", flag, "-o", "x.o", "-c", str(source)]),
        }
        for source in root.glob("core/*.cpp")
    ]
    (root / "compile_commands.json").write_text(json.dumps(commands))
    return root


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


@pytest.fixture
def tidy(tmp_path):
    fake = tmp_path / "clang-tidy"
    fake.write_text(FAKE)
    fake.chmod(0o755)

    def run(root, files=("core/a.cpp", "core/b.cpp"), flags=()):
        """Returns the exit status and the sources that clang-tidy ran on."""
        options = ["--clang-tidy", fake, "--build", root, "--cache", tmp_path / "cache"]
        command = [sys.executable, TIDY, *options, *flags, *files]
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        words = result.stderr.split()
        return result.returncode, {word for word in words if word.endswith((".cpp", ".cxx"))}

    return run


def test_clean_results_carry_over_to_another_checkout(tidy, project, tmp_path):
    assert tidy(project) == (0, {"core/a.cpp", "core/b.cpp"})
    assert tidy(make_project(tmp_path / "another one")) == (0, set())


def test_a_header_rechecks_only_the_sources_that_reach_it(tidy, project):
    tidy(project)
    (project / "core/deep.h").write_text("int x;")
    assert tidy(project) == (0, {"core/a.cpp"})


def test_flags_config_and_version_recheck_everything(tidy, project, monkeypatch):
    everything = tidy(project)
    assert tidy(make_project(project, "-DNEW")) == everything
    (project / ".clang-tidy").write_text("Checks: 'misc-*'")
    assert tidy(project) == everything
    monkeypatch.setenv("VERSION", "2")
    assert tidy(project) == everything


def test_findings_are_never_cached(tidy, project):
    (project / "core/b.cpp").write_text("BAD")
    tidy(project)
    assert tidy(project) == (1, {"core/b.cpp"})


def test_a_header_is_checked_through_its_sources(tidy, project):
    assert tidy(project, ["core/deep.h"]) == (0, {"core/a.cpp"})


def test_a_source_outside_the_build_is_an_error(tidy, project):
    (project / "core/c.cpp").touch()
    assert tidy(project, ["core/c.cpp"]) == (1, set())


def join_sources(project):
    joined = project / "Unity/unity_0_cxx.cxx"
    joined.parent.mkdir()
    joined.write_text("".join(f'#include "{source}"\n' for source in project.glob("core/*.cpp")))
    commands = project / "compile_commands.json"
    commands.write_text(json.dumps([json.loads(commands.read_text())[0] | {"file": str(joined)}]))


def test_sources_that_are_compiled_together_are_checked_apart(tidy, project):
    join_sources(project)
    (project / "core/b.cpp").write_text("BAD")
    assert tidy(project) == (1, {"core/a.cpp", "core/b.cpp"})
    assert tidy(project) == (1, {"core/b.cpp"})


def test_a_batch_is_checked_as_one_and_again_when_a_member_changes(tidy, project):
    join_sources(project)
    assert tidy(project, flags=["--together"]) == (0, {"Unity/unity_0_cxx.cxx"})
    assert tidy(project, flags=["--together"]) == (0, set())
    (project / "core/deep.h").write_text("// changed")
    assert tidy(project, flags=["--together"]) == (0, {"Unity/unity_0_cxx.cxx"})


def test_a_header_that_the_build_precompiles_is_parsed_once(tidy, project, tmp_path):
    header = project / "cmake_pch.hxx"
    commands = json.loads((project / "compile_commands.json").read_text())
    commands.append(commands[0] | {"file": f"{header}.cxx"})
    (project / "cmake_pch.hxx.cxx").touch()
    for entry in commands:
        entry["command"] = entry["command"].replace(" -o ", f" -include {header} -o ")
    (project / "compile_commands.json").write_text(json.dumps(commands))
    clang = tmp_path / "clang"
    clang.write_text(f'#!/bin/bash\necho "${{@: -1}}" >>{tmp_path}/outputs')
    clang.chmod(0o755)

    assert tidy(project, flags=["--clang", clang]) == (0, {"core/a.cpp", "core/b.cpp"})
    [output] = (tmp_path / "outputs").read_text().split()
    assert (tmp_path / "calls").read_text().count(f"-include-pch {output}") == 2
    # That run could not have found a missing #include, so its results do not count for this one.
    assert tidy(project) == (0, {"core/a.cpp", "core/b.cpp"})
