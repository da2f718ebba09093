"""Keima, a Go engine in the AlphaGo Zero style. `keima.torch` and `keima.cluster` add more."""

from keima._core import version as __version__
from keima._dataset import Dataset
from keima._errors import Error, UsageError
from keima._match import match
from keima._network import Evaluation, Network
from keima._position import Position, features
from keima._search import Analysis, Candidate, Engine, search
from keima._selfplay import Record, read_games, selfplay
from keima._sgf import Game, parse_sgf, read_sgf, write_sgf
from keima._training import Training, train
from keima._types import Evaluator

__all__ = [
    "Analysis",
    "Candidate",
    "Dataset",
    "Engine",
    "Error",
    "Evaluation",
    "Evaluator",
    "Game",
    "Network",
    "Position",
    "Record",
    "Training",
    "UsageError",
    "__version__",
    "features",
    "match",
    "parse_sgf",
    "read_games",
    "read_sgf",
    "search",
    "selfplay",
    "train",
    "write_sgf",
]
