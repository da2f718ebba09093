import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Color: TypeAlias = Literal["black", "white"]
Floats: TypeAlias = NDArray[np.float32]
FilePath: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = int | tuple[int, int]
Settings: TypeAlias = Mapping[str, object]
Json: TypeAlias = dict[str, Any]
# Returning False stops the work, and keeps what is done.
Progress: TypeAlias = Callable[[Json], object]
# From (planes, globals) to (policy, value), or to a mapping that may add score and ownership.
Evaluator: TypeAlias = Callable[[Floats, Floats], Any]
