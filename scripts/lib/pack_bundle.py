"""Packs a conda environment's libraries for cmake/Bundle.cmake: pack_bundle.py PREFIX BUNDLE."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

HEADER_FOLDERS = ["fmt", "gtest", "hwy", "miniz", "nlohmann", "spdlog", "toml++", "unicode"]
HEADER_FILES = [
    "cxxopts.hpp",
    "httplib.h",
    "utf8proc.h",
    "zconf.h",
    "zlib.h",
    "zstd.h",
    "zstd_errors.h",
]
LIBRARIES = [
    *("fmt", "gtest", "gtest_main", "hwy", "icudata", "icui18n", "icuuc"),
    *("miniz", "spdlog", "utf8proc", "z", "zstd"),
]
SHIPPED_PACKAGES = [
    "cpp-httplib",
    "cxxopts",
    "fmt",
    "icu",
    "libhwy",
    "libutf8proc",
    "miniz",
    "nlohmann_json",
    "spdlog",
    "tomlplusplus",
    "zlib",
    "zstd",
]


def pack_headers(prefix: Path, folder: Path) -> None:
    for name in HEADER_FOLDERS:
        shutil.copytree(prefix / "include" / name, folder / name)
    for name in HEADER_FILES:
        shutil.copy(prefix / "include" / name, folder)


def pack_libraries(prefix: Path, folder: Path) -> None:
    """Renames each, since a process keeps one library of a name, and another wheel may bring it."""

    def patchelf(*arguments: object) -> str:
        command = [str(prefix / "bin/patchelf"), *map(str, arguments)]
        return subprocess.check_output(command, text=True).strip()

    originals = [prefix / f"lib/lib{name}.so" for name in LIBRARIES]
    old_names = [patchelf("--print-soname", original) for original in originals]
    new_names = {old: old.replace("lib", "libkeima_", 1) for old in old_names}
    folder.mkdir()
    for original, name in zip(originals, new_names.values(), strict=True):
        copy = shutil.copy(original, folder / name)
        patchelf("--set-soname", name, copy)
        for needed in patchelf("--print-needed", copy).split():
            if needed in new_names:
                patchelf("--replace-needed", needed, new_names[needed], copy)


def pack_licences(prefix: Path, folder: Path) -> None:
    records = [json.loads(file.read_bytes()) for file in prefix.glob("conda-meta/*.json")]
    unpacked = {record["name"]: Path(record["extracted_package_dir"]) for record in records}
    for name in SHIPPED_PACKAGES:
        shutil.copytree(unpacked[name] / "info/licenses", folder / name)


def pack_bundle(prefix: Path, bundle: Path) -> None:
    pack_headers(prefix, bundle / "include")
    pack_libraries(prefix, bundle / "lib")
    pack_licences(prefix, bundle / "licenses")


if __name__ == "__main__":
    pack_bundle(Path(sys.argv[1]), Path(sys.argv[2]))
