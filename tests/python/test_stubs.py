import ast
from pathlib import Path

from keima import _core


def declared(body):
    names = {
        getattr(getattr(node, "target", None), "id", getattr(node, "name", "_")) for node in body
    }
    return {name for name in names if not name.startswith("_")}


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_stubs_name_what_the_extension_has():
    stubs = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    assert declared(stubs.body) == public(_core)
    for node in stubs.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node.body) == public(getattr(_core, node.name))
