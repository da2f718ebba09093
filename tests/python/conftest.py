import os

import pytest
from program import ROOT

if not any((ROOT / "build/python/keima").glob("_core.*.so")):
    assert os.environ.get("CI") != "true", "the Python package is not built"
    pytest.skip("the Python package is not built", allow_module_level=True)
