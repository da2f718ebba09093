from abc import ABC, abstractmethod
from typing import Any


class Wrapper(ABC):
    """Can be copied and pickled, though its attributes named `_own…` belong to the extension."""

    @abstractmethod
    def _pack(self) -> Any: ...

    @abstractmethod
    def _unpack(self, packed: Any) -> None: ...

    def __getstate__(self) -> tuple[Any, dict[str, Any]]:
        return self._pack(), {k: v for k, v in vars(self).items() if not k.startswith("_own")}

    def __setstate__(self, state: tuple[Any, dict[str, Any]]) -> None:
        self._unpack(state[0])
        vars(self).update(state[1])
