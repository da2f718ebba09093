"""The scripts that set up, build and test, on a copy, with a conda that installs fakes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

# Each fake logs its call, and misbehaves as real tools may: it chatters and swallows stdin.
PREAMBLE = '#!/bin/bash\necho "${0##*/} $*" >>"$CALLS"\ncat >/dev/null\necho chatter\n'
CONDA = """
prefix=$4
mkdir -p "${prefix%/*}" && mkdir "$prefix" || exit 1
sleep "${CONDA_SECONDS:-0}"
[[ -z $CONDA_FAILS ]] && cp -r "$FAKES" "$prefix/bin"
"""
CMAKE = """
while (($#)); do
  case $1 in
    -S) cache+="CMAKE_HOME_DIRECTORY:INTERNAL=$2\\n" ;;
    -B) build=$2 ;;
    -D*) setting=${1#-D} && cache+="${setting/=/:STRING=}\\n" ;;
  esac
  shift
done
printf "$cache" >"$build/CMakeCache.txt"
touch "$build/build.ninja"
"""
NINJA = """
[[ -z $NINJA_FAILS ]] || { echo "FAILED: main.o"; exit 1; }
[[ ! -e keima ]] || exit 0
echo "[1/1] Linking keima"
printf '#!/bin/bash\\nprintf "<%%s>" "$@" "$PWD"; cat; exit 3' >keima
chmod +x keima
"""


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "a checkout"
        shutil.copytree(SCRIPTS, self.root / "scripts")
        fakes = {
            "path/micromamba": CONDA,
            "path/nvidia-smi": "[[ -n $HAS_GPU ]]",
            "fakes/cmake": CMAKE,
            "fakes/ninja": NINJA,
            "fakes/ctest": "[[ -z $CTEST_FAILS ]]",
            "fakes/python": "",
        }
        for name, body in fakes.items():
            file = folder / name
            file.parent.mkdir(exist_ok=True)
            file.write_text(PREAMBLE + body)
            file.chmod(0o755)
        self.variables = {
            "PATH": f"{folder / 'path'}:{os.environ['PATH']}",
            "HOME": str(folder / "home"),
            "CALLS": str(folder / "calls"),
            "FAKES": str(folder / "fakes"),
        }

    def run(self, *command, stdin="", **variables):
        return subprocess.run(
            command or [self.root / "scripts/setup"],
            env=self.variables | variables,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=60,
        )

    def helper(self, code, **variables):
        script = f'source "$0/scripts/lib/common.sh"; {code}'
        return self.run("bash", "-c", script, self.root, **variables).stdout.strip()

    def calls(self, program):
        lines = (self.folder / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(f"{program} ")]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_keima_gets_stdin_stdout_arguments_and_the_working_folder(checkout):
    link = checkout.folder / "link"
    link.symlink_to(checkout.root / "scripts/keima")
    result = checkout.run(link, "gtp", "two words", stdin="name\n")
    assert result.stdout == f"<gtp><two words><{checkout.folder}>name\n"
    assert result.returncode == 3
    assert "Linking keima" in result.stderr


def test_a_second_run_is_silent_and_installs_nothing(checkout):
    checkout.run()
    result = checkout.run()
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert len(checkout.calls("micromamba")) == len(checkout.calls("cmake")) == 1


def test_a_failed_build_does_not_run_the_old_program(checkout):
    checkout.run()
    result = checkout.run(checkout.root / "scripts/keima", NINJA_FAILS="1")
    assert (result.returncode, result.stdout) == (1, "")
    assert "FAILED: main.o" in result.stderr


def test_a_half_made_environment_is_made_again(checkout):
    result = checkout.run(CONDA_FAILS="1")
    assert result.returncode == 1
    assert "could not install" in result.stderr.splitlines()[-1]
    assert checkout.run().returncode == 0
    assert len(checkout.calls("micromamba")) == 2


def test_concurrent_runs_set_up_once(checkout):
    script = '"$0" & first=$!; "$0" && wait $first'
    result = checkout.run("bash", "-c", script, checkout.root / "scripts/setup", CONDA_SECONDS=".5")
    assert result.returncode == 0
    assert len(checkout.calls("micromamba")) == len(checkout.calls("cmake")) == 1


def test_a_new_pin_reconfigures_from_scratch_but_a_comment_or_lint_pin_does_not(checkout):
    pins = checkout.root / "scripts/pins.txt"
    checkout.run()
    pins.write_text(pins.read_text().replace("[lint]", "# A comment.\n[lint]\nextra=1"))
    checkout.run()
    assert len(checkout.calls("micromamba")) == 1
    pins.write_text(pins.read_text().replace("[common]", "[common]\nextra=1"))
    checkout.run()
    assert " extra=1 " in checkout.calls("micromamba")[1]
    assert "--fresh" in checkout.calls("cmake")[1]


def test_ci_turns_warnings_into_errors(checkout):
    checkout.run()
    checkout.run(CI="true")
    assert [call.split()[-1] for call in checkout.calls("cmake")] == [
        "-DKEIMA_WERROR=OFF",
        "-DKEIMA_WERROR=ON",
    ]


def test_a_driver_picks_cuda_and_an_override_is_remembered(checkout):
    assert "4 GB" in checkout.run(HAS_GPU="1").stderr
    assert "=cuda*" in checkout.calls("micromamba")[0]
    checkout.run(HAS_GPU="1", KEIMA_CUDA="0")
    assert "=cpu*" in checkout.calls("micromamba")[1]
    assert checkout.helper("choose_flavour", HAS_GPU="1") == "cpu"
    assert checkout.helper("choose_flavour", HAS_GPU="1", KEIMA_CUDA="auto") == "cuda"


def test_an_abandoned_choice_is_not_remembered(checkout):
    checkout.run(KEIMA_CUDA="0")
    checkout.run(KEIMA_CUDA="1", CONDA_FAILS="1")
    assert checkout.helper("choose_flavour") == "cpu"


def with_own_toolchain(checkout, version="2.11.0+cu130"):
    """Gives the variables of a machine that has CMake, a compiler and PyTorch, and the bundle."""
    site = checkout.folder / "site"
    (site / "torch/include/ATen").mkdir(parents=True)
    (site / "torch/include/ATen/ATen.h").touch()
    (site / "torch/__init__.py").touch()
    (site / "torch-0.dist-info").mkdir()
    (site / "torch-0.dist-info/METADATA").write_text(f"Name: torch\nVersion: {version}\n")
    (checkout.root / "bundle").mkdir()
    checkout.helper('pins bundle >"$bundle_dir/packages.txt"')
    path = f"{checkout.folder / 'fakes'}:{checkout.variables['PATH']}"
    return {"PATH": path, "PYTHONPATH": str(site), "KEIMA_PYTHON": sys.executable, "CXX": "true"}


def test_a_bundle_builds_with_the_machines_own_pytorch_and_no_conda(checkout):
    machine = with_own_toolchain(checkout)
    assert checkout.run(**machine).returncode == 0
    assert checkout.run(**machine).stderr == ""
    assert checkout.calls("micromamba") == []
    [call] = checkout.calls("cmake")
    assert f"-DCMAKE_PREFIX_PATH={checkout.folder}/site/torch " in call
    assert f"-DKEIMA_BUNDLE={checkout.root}/bundle " in call


def test_making_a_bundle_does_not_move_a_machine_off_conda(checkout):
    checkout.run()
    machine = with_own_toolchain(checkout)
    assert checkout.helper("choose_flavour") == "cpu"
    checkout.run(KEIMA_TOOLCHAIN="system", **machine)
    assert checkout.helper("choose_flavour") == "system"
    assert checkout.helper("choose_flavour", KEIMA_TOOLCHAIN="conda") == "cpu"


def test_a_checkout_copied_with_its_build_folder_takes_the_bundle(checkout):
    checkout.run()
    with_own_toolchain(checkout)
    assert checkout.helper("choose_flavour", HOME=str(checkout.folder / "other")) == "system"


def test_an_old_pytorch_is_named(checkout):
    result = checkout.run(**with_own_toolchain(checkout, "2.9.1"))
    assert result.returncode == 1
    assert "PyTorch 2.9.1, and 2.10 or newer is needed" in result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KEIMA_CUDA", "yes"),
        ("KEIMA_JOBS", "0"),
        ("KEIMA_CACHE", "a cache"),
        ("KEIMA_TOOLCHAIN", "mine"),
    ],
)
def test_a_bad_variable_is_a_one_line_error(checkout, name, value):
    checkout.run()
    result = checkout.run(**{name: value})
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert name in line


def test_a_home_with_a_space_moves_the_cache(checkout):
    assert checkout.helper("cache_folder") == f"{checkout.folder}/home/.cache/keima"
    moved = checkout.helper("cache_folder", HOME=str(checkout.folder / "my home"))
    assert moved == f"/var/tmp/keima-{os.getuid()}"


@pytest.mark.parametrize(("megabytes", "jobs"), [(500, "1"), (5000, "3"), (64000, "8")])
def test_jobs_are_bounded_by_memory_and_cores(checkout, megabytes, jobs):
    nproc = checkout.folder / "path/nproc"
    nproc.write_text("#!/bin/sh\necho 8\n")
    nproc.chmod(0o755)
    assert checkout.helper(f"available_memory_mb() {{ echo {megabytes}; }}; job_count") == jobs


def test_the_quick_tests_leave_out_the_slow_ones_and_their_downloads(checkout):
    assert checkout.run(checkout.root / "scripts/test", "--quick").returncode == 0
    assert "--label-exclude slow" in checkout.calls("ctest")[0]
    assert any("-m pytest -m not slow" in call for call in checkout.calls("python"))
    assert "katago" not in (checkout.folder / "calls").read_text()


@pytest.mark.parametrize("failing", [None, "test", "sanitize", "lint"])
def test_ci_runs_and_times_every_phase_even_if_one_fails(checkout, failing):
    shutil.copytree(SCRIPTS.parent / ".ci", checkout.root / ".ci")
    for name in ["gnugo", "chromium"]:
        (checkout.folder / "path" / name).touch(0o755)
    for name in ["sanitize", "lint"]:
        script = f"#!/bin/bash\necho {name} ran\nexit {int(name == failing)}\n"
        (checkout.root / "scripts" / name).write_text(script)
    result = checkout.run(checkout.root / ".ci/run", CTEST_FAILS="1" * (failing == "test"))
    assert result.returncode == (1 if failing else 0), result.stderr
    assert not failing or result.stderr.endswith(f"failed: scripts/{failing}\n")
    assert "sanitize ran" in result.stdout and "lint ran" in result.stdout
    summary = result.stdout.partition("The phases")[2]
    for phase in ["environment", "build", "C++ tests", "Python tests", "lint *", "total"]:
        assert len(re.findall(rf"^{re.escape(phase)} +\d+ s", summary, re.M)) == 1
