"""Gathers what a wheel is built from, for cmake/Wheel.cmake.

python -m lib.wheel_inputs bundle FOLDER   fills FOLDER as scripts/bundle fills bundle/
python -m lib.wheel_inputs torch FOLDER    prints the folder of a PyTorch to compile against
python -m lib.wheel_inputs licences FOLDER PACKAGE...   copies those Python packages' licences
"""

import importlib.metadata
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from lib.pack_bundle import pack_bundle

ROOT = Path(__file__).resolve().parents[2]
# Of PyTorch's libraries, only those that cmake/LibTorch.cmake looks for.
TORCH_PARTS = [
    "*.dist-info/*",
    "*/include/*",
    "torch/version.py",
    "torch/lib/libc10*.so",
    "torch/lib/libtorch.so",
    "torch/lib/libtorch_cpu.so",
]


def say(text: str) -> None:
    print(f"keima: {text}", file=sys.stderr)


def pins(section: str) -> list[str]:
    found, inside = [], False
    for line in (ROOT / "scripts/pins.txt").read_text().splitlines():
        pin = line.partition("#")[0].strip()
        if pin.startswith("["):
            inside = pin == f"[{section}]"
        elif pin and inside:
            found.append(pin)
    return found


def holds(folder: Path, packages: list[str]) -> bool:
    listing = folder / "packages.txt"
    return listing.exists() and listing.read_text().split() == packages


def fill_once(folder: Path, section: str, fill: Callable[[list[str], Path], None]) -> None:
    """Calls fill(packages, scratch). The list is written last, so it marks a whole folder."""
    packages = pins(section)
    if holds(folder, packages):
        return
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        fill(packages, Path(scratch))
    (folder / "packages.txt").write_text("".join(f"{package}\n" for package in packages))


def run_python(*arguments: object, failure: str) -> None:
    if subprocess.call([sys.executable, *map(str, arguments)], stdout=sys.stderr) != 0:
        sys.exit(f"keima: {failure}")


def gather_bundle(folder: Path) -> None:
    def fill(packages: list[str], scratch: Path) -> None:
        if holds(ROOT / "bundle", packages):
            shutil.copytree(ROOT / "bundle", folder)
            return
        say("fetching the small libraries from conda-forge")
        run_python(
            *(ROOT / "scripts/lib/fetch_package.py", scratch / "env", scratch / "cache", *packages),
            failure="could not fetch from conda-forge: check the network, or bring the bundle/ "
            "that scripts/bundle makes",
        )
        pack_bundle(scratch / "env", folder)

    fill_once(folder, "bundle", fill)


def gather_torch(folder: Path) -> Path:
    # Only a build without isolation sees the user's own.
    installed = importlib.util.find_spec("torch")
    if installed and installed.origin:
        own = Path(installed.origin).parent
        if (own / "include/ATen/ATen.h").exists():
            return own

    def fill(packages: list[str], scratch: Path) -> None:
        say("fetching PyTorch (0.5 GB) to compile against, without NVIDIA's libraries")
        run_python(
            *("-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"),
            *("--dest", scratch, *packages),
            failure=f"could not download {' '.join(packages)}: check the network, or build a "
            "wheel for the CPU alone, with --config-settings=cmake.define.KEIMA_TORCH=OFF",
        )
        for file in scratch.glob("*.whl"):
            with zipfile.ZipFile(file) as wheel:
                for name in wheel.namelist():
                    if any(fnmatch(name, part) for part in TORCH_PARTS):
                        wheel.extract(name, folder)

    fill_once(folder, "wheel", fill)
    return folder / "torch"


def gather_licences(folder: Path, packages: list[str]) -> None:
    for package in packages:
        files = importlib.metadata.files(package) or []
        (folder / package).mkdir(parents=True, exist_ok=True)
        for file in files:
            if fnmatch(str(file), "*.dist-info/*LICENSE*"):
                shutil.copy(str(file.locate()), folder / package)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["bundle", target]:
            gather_bundle(Path(target))
        case ["torch", target]:
            print(gather_torch(Path(target)))
        case ["licences", target, *names]:
            gather_licences(Path(target), names)
        case _:
            sys.exit(__doc__)
