"""Keima, a Go engine in the AlphaGo Zero style."""

from keima._core import version as __version__

__all__ = ["__version__"]
