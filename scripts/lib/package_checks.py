"""What scripts/package-test asks of an installed Keima. A failure ends the process."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from lib.gtp_process import GtpProcess

SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so\.\d+")
TINY_SETTINGS = {
    "net.blocks": 1,
    "net.channels": 8,
    "selfplay.visits": 8,
    "selfplay.batch_size": 2,
    "train.generation_rows": 100,
    "train.batch_size": 32,
}
SHORT_TRAINING = [
    *("train", "--config=9x9-gpu", "--device=cpu", "--size=5", "--generations=2"),
    *(f"--set={key}={value}" for key, value in TINY_SETTINGS.items()),
]


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def run(*command: object, status: int = 0, variables: Mapping[str, str] | None = None) -> str:
    """Gives stdout, or stderr for a command that is meant to fail."""
    words = [str(word) for word in command]
    environment = {**os.environ, **(variables or {})}
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    expect(
        done.returncode == status,
        f"{shlex.join(words)} ended with {done.returncode}\n{done.stdout}{done.stderr}",
    )
    return done.stderr if status else done.stdout


class Venv:
    def __init__(self, folder: Path) -> None:
        run(sys.executable, "-m", "venv", folder)
        self.interpreter = folder / "bin/python"
        self.keima = folder / "bin/keima"
        [self.site] = folder.glob("lib/python*/site-packages")

    def install(self, requirement: str, variables: Mapping[str, str] | None = None) -> None:
        command = [self.interpreter, "-m", "pip", "install", "--no-compile", requirement]
        run(*command, variables=variables)

    def python(self, code: str) -> str:
        return run(self.interpreter, "-c", code)


def check_needs_only_the_system(binary: Path, install: Path) -> None:
    libraries = re.findall(r"(\S+) => (.*?)(?: \(0x\w+\))?$", run("ldd", binary), re.MULTILINE)
    expect(bool(libraries), f"ldd lists nothing for {binary}")
    for name, path in libraries:
        is_ours = name.startswith("libkeima_") and Path(path).is_relative_to(install)
        expect(is_ours or bool(SYSTEM_LIBRARY.fullmatch(name)), f"{binary} needs {name}: {path}")


def check_game(command: list[str]) -> None:
    with GtpProcess([*command, "--device=cpu", "--visits=16"]) as engine:
        engine.ask("boardsize 9")
        moves = [engine.ask(f"genmove {colour}") for colour in "bw" * 3]
    expect(all(re.fullmatch(r"[A-J]\d|pass", move) for move in moves), f"it played {moves}")


def check_plays(program: Path, version: str) -> None:
    banner = run(program, "--version")
    expect(banner.startswith(f"Keima {version} "), f"the program is {banner}")
    check_game([str(program), "gtp"])
    speed = json.loads(run(program, "bench", "--device=cpu", "--seconds=0.3", "--json"))
    expect((speed["backend"], speed["precision"]) == ("native", "int16"), f"it runs on {speed}")
    players = ["--player=net=default", "--player=random"]
    match = json.loads(run(program, "match", *players, "--games=4", "--visits=16", "--json"))
    expect(match["pairs"][0]["wins"] == 4, f"the shipped network's match ended {match['pairs']}")


def check_lacks_torch(program: Path, remedy: str) -> None:
    error = run(program, *SHORT_TRAINING, "--backend=torch", status=1)
    expect(remedy in error and error.count("\n") == 1, f"training was refused with: {error}")


def check_trains(program: Path, backend: str = "torch") -> None:
    with tempfile.TemporaryDirectory() as folder:
        advice = run(program, *SHORT_TRAINING, "--backend", backend, "--run", folder)
        networks = {file.read_bytes() for file in Path(folder).glob("nets/*")}
        expect(len(networks) == 3, f"two generations left {len(networks)} different networks")
        check_game(shlex.split(advice.removeprefix("Play it with: ")))


def check_with_other_torches(venv: Venv, torch: Path) -> None:
    """`venv` has Keima alone, and `torch` is a whole PyTorch elsewhere."""
    (venv.site / "other.pth").write_text(f"{torch.parent}\n")
    check_trains(venv.keima)
    (venv.site / "other.pth").unlink()

    # PyPI has no PyTorch for Linux without CUDA. This stand-in loads only the CPU's part.
    stand_in = venv.site / "torch"
    (stand_in / "lib").mkdir(parents=True)
    (stand_in / "__init__.py").touch()
    (stand_in / "version.py").write_text((torch / "version.py").read_text())
    run(
        *("g++", "-shared", "-o", stand_in / "lib/libtorch.so", "-Wl,-soname,libtorch.so"),
        *("-Wl,--no-as-needed", torch / "lib/libtorch_cpu.so", f"-Wl,-rpath,{torch}/lib"),
    )
    devices = json.loads(run(venv.keima, "devices", "--json"))
    expect(devices["torch"] and not devices["cuda"], f"without CUDA, it finds {devices}")
    check_trains(venv.keima)

    (stand_in / "version.py").write_text("__version__ = '2.1.0+cpu'\n")
    check_lacks_torch(venv.keima, f"{stand_in} is 2.1.0+cpu: pip install 'torch==2.11.*'")
