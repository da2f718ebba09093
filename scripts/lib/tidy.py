"""Runs clang-tidy in parallel, and skips the files that it has found clean before.

Run it from the root of the checkout. A header is checked through the sources that include it.
"""

import argparse
import functools
import hashlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(rb'^\s*#\s*(?:include|define\s+HWY_TARGET_INCLUDE)\s*["<](.+?)[">]', re.M)
FINDING_START = re.compile(r"^(?=\S.*:\d+:\d+: (?:warning|error): )", re.M)


@dataclass(frozen=True)
class Unit:
    """A source file and how the build compiles it."""

    source: Path
    directory: Path
    compiler: str
    flags: tuple[str, ...]
    common_header: Path | None  # It lists the libraries' headers that the build precompiles.

    @functools.cached_property
    def files(self) -> frozenset[Path]:
        """The source and the project headers that it may include, whatever #if decides."""
        folders = [self.directory / flag[2:] for flag in self.flags if flag.startswith("-I")]
        found, pending = {self.source}, [self.source]
        while pending:
            file = pending.pop()
            for name in INCLUDE.findall(file.read_bytes()):
                for folder in (file.parent, *folders):
                    header = (folder / name.decode()).resolve()
                    if header not in found and header.is_file():
                        found.add(header)
                        pending.append(header)
        return frozenset(found)

    def key(self, root: Path, tool: str) -> str:
        """Covers all that clang-tidy sees. The libraries count through their environment's path."""
        configs = {folder / ".clang-tidy" for file in self.files for folder in file.parents}
        inputs = self.files | {c for c in configs if c.is_relative_to(root) and c.is_file()}
        contents = [f"{file} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in inputs]
        lines = [tool, self.compiler, *self.flags, str(self.source), *sorted(contents)]
        portable = re.sub(re.escape(str(root)) + r'(?=/|"|$)', "", "\n".join(lines), flags=re.M)
        return hashlib.sha256(portable.encode()).hexdigest()


def members(source: Path) -> list[Path]:
    """The files that CMake compiles together in this one."""
    if source.parent.name != "Unity":
        return [source]
    return [Path(name.decode()) for name in INCLUDE.findall(source.read_bytes())]


def read_units(build: Path, together: bool) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *flags = shlex.split(entry["command"])
        # CMake ends every command with -o OBJECT -c SOURCE. The compiler's own warnings are left to
        # the build, since clang's differ from GCC's.
        flags = [flag for flag in flags[: flags.index("-o")] if not flag.startswith("-W")]
        # Clang cannot read GCC's precompiled headers.
        header = None
        if "-include" in flags:
            header = Path(entry["directory"], flags[flags.index("-include") + 1])
            del flags[flags.index("-include") : flags.index("-include") + 2]
        for source in [Path(entry["file"])] if together else members(Path(entry["file"])):
            units.append(Unit(source, Path(entry["directory"]), compiler, tuple(flags), header))
    return units


@functools.cache
def system_flags(compiler: str) -> list[str]:
    """Points clang at GCC's headers, but for the intrinsics, of which each has its own."""

    def ask(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [compiler, *arguments]
        return subprocess.run(command, input="", capture_output=True, text=True, check=True)

    report = ask("-xc++", "-E", "-v", "-").stderr
    listing = report.partition("<...> search starts here:")[2].partition("End of search list")[0]
    intrinsics = Path(ask("-print-file-name=include").stdout.strip()).resolve()
    folders = [Path(line).resolve() for line in listing.split()]
    split = folders.index(intrinsics)
    return [
        "-nostdlibinc",
        *(f"-isystem{folder}" for folder in folders[:split]),
        *(f"-idirafter{folder}" for folder in folders[split + 1 :]),
    ]


def precompile(clang: str, header: Path, units: list[Unit], output: Path) -> Path:
    """Parses the libraries' headers once, which is half of the work on each file."""
    [unit] = [unit for unit in units if unit.source == Path(f"{header}.cxx")]
    flags = [*unit.flags, *system_flags(unit.compiler), "-w", "-fpch-instantiate-templates"]
    command = [clang, *flags, "-x", "c++-header", str(header), "-o", str(output)]
    subprocess.run(command, cwd=unit.directory, check=True)
    return output


def run_tidy(clang_tidy: str, unit: Unit, precompiled: Path | None) -> str:
    """Returns the findings, which are empty if the file is clean."""
    flags = [*unit.flags, *system_flags(unit.compiler), "-w"]
    if precompiled:
        flags += ["-include-pch", str(precompiled)]
    command = [clang_tidy, "--quiet", str(unit.source), "--", *flags]
    result = subprocess.run(
        command, cwd=unit.directory, capture_output=True, text=True, errors="replace"
    )
    if result.returncode == 0:
        return result.stdout
    return result.stdout or f"{unit.source}: clang-tidy failed\n{result.stderr}"


def select(units: list[Unit], files: set[Path]) -> list[Unit]:
    """The units to check, largest first so that the cores finish together."""
    chosen = [unit for unit in units if unit.files & files]
    return sorted(
        chosen, key=lambda unit: sum(f.stat().st_size for f in members(unit.source)), reverse=True
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "--together",
        action="store_true",
        help="check files in the build's batches: much quicker, but blind to a missing #include",
    )
    parser.add_argument(
        "--clang", help="precompile headers with this: quicker, and blind in the same way"
    )
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    root = Path.cwd()
    files = {file.resolve() for file in args.files}
    all_units = read_units(args.build, args.together)
    units = select(all_units, files)
    unbuilt = {file for file in files if file.suffix == ".cpp"} - {
        source for unit in units for source in members(unit.source)
    }
    for file in sorted(unbuilt):
        print(f"{file}: no CMake target builds this file, so it cannot be checked")

    # This script is part of the tool, since it chooses the flags. So is the version, but not the
    # host CPU that --version goes on to name.
    about = subprocess.check_output([args.clang_tidy, "--version"], text=True)
    tool = "".join(re.findall(r"version \S+", about)) + Path(__file__).read_text()
    tool += "precompiled" if args.clang else ""
    args.cache.mkdir(parents=True, exist_ok=True)
    stale = [unit for unit in units if not (args.cache / unit.key(root, tool)).exists()]

    precompiled: dict[Path | None, Path] = {}

    def check(unit: Unit) -> str:
        key = unit.key(root, tool)
        findings = run_tidy(args.clang_tidy, unit, precompiled.get(unit.common_header))
        # A file that was edited meanwhile may not be the one that was found clean.
        if not findings and key == unit.key(root, tool):
            (args.cache / key).touch()
        return findings

    shown: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        headers = {unit.common_header for unit in stale if args.clang}
        pending = {
            header: pool.submit(
                precompile, args.clang, header, all_units, Path(scratch, f"{i}.pch")
            )
            for i, header in enumerate(filter(None, headers))
        }
        for header, future in pending.items():
            precompiled[header] = future.result()
        for done, (unit, findings) in enumerate(zip(stale, pool.map(check, stale), strict=True), 1):
            print(f"[{done}/{len(stale)}] {unit.source.relative_to(root)}", file=sys.stderr)
            # A finding in a header comes back from every source that includes it.
            for finding in FINDING_START.split(findings):
                if finding and finding not in shown:
                    shown.add(finding)
                    print(finding, end="", flush=True)
    print(f"{len(stale)} checked, {len(units) - len(stale)} unchanged", file=sys.stderr)
    return 1 if shown or unbuilt else 0


if __name__ == "__main__":
    sys.exit(main())
