"""The layout that docs/architecture.md describes."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def sources(folder):
    files = sorted(p for p in (ROOT / folder).rglob("*") if p.suffix in (".cpp", ".h"))
    assert files, f"{folder}/ holds no C++"
    return files


def test_the_manual_lists_every_library():
    built = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "CMakeLists.txt").read_text())
    assert [*LAYERS, "tests"] == built


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_includes_only_those_listed_before_it(layer):
    later = set(LAYERS[LAYERS.index(layer) + 1 :])
    if layer == "python":
        later.add("app")
    for file in sources(layer):
        included = set(re.findall(r'#include "(\w+)/', file.read_text()))
        assert not included & later, file


def test_libtorch_stays_in_the_library_that_is_loaded_on_demand():
    users = {
        file.parent.relative_to(ROOT).as_posix()
        for layer in LAYERS
        for file in sources(layer)
        if re.search(r"#include <(ATen|c10|torch)/", file.read_text())
    }
    assert users == {"net/backend/torch", "train/learner/torch"}


def test_positions_searches_and_networks_name_no_variant():
    for file in [*sources("search"), *sources("net"), *ROOT.glob("core/position.*")]:
        assert not re.search(r"coupon|atari[-_ ]?go", file.read_text(), re.IGNORECASE), file
