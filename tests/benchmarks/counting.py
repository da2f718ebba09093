"""How often Keima counts the finished games of ../shared/data/scoring rightly.

Flags go to `keima gtp`. docs/rules.md gives the figures.
"""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests/cli")]
from program import BINARY  # noqa: E402

from lib.gtp_process import GtpProcess  # noqa: E402

FOLDER = ROOT.parent / "shared/data/scoring"


def cases(size=None):
    lines = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text().splitlines()]
    return [line for line in lines if size is None or line["size"] == [size, size]]


def load(engine, case):
    colour = engine.ask(f"loadsgf {FOLDER / case['file']}")
    engine.ask(f"kata-set-rules {case.get('rules', 'japanese')}")
    return colour[0]


def misjudged_stones(engine, case):
    load(engine, case)
    dead, wanted = set(engine.ask("final_status_list dead").split()), set(case["dead"])
    missed, doomed = wanted - dead, dead - wanted - set(case["either"])
    fault = f"called alive {sorted(missed)}, called dead {sorted(doomed)}"
    return fault if missed or doomed else None


def miscount(engine, case):
    """Says what is wrong with the engine's count, if anything."""
    stones, result = misjudged_stones(engine, case), engine.ask("final_score")
    return None if result == case["result"] else f"{result}, not {case['result']}; {stones}"


def spoilt_by_playing_on(engine, case):
    """The engine plays both sides on, which under territory rules must change nothing."""
    colour, moves = load(engine, case), []
    while moves[-2:] != ["pass", "pass"] and len(moves) < 60:
        moves.append(engine.ask(f"genmove {colour}"))
        colour = "w" if colour == "b" else "b"
    result = engine.ask("final_score")
    return (
        None
        if result == case["result"]
        else f"{result}, not {case['result']}, after {' '.join(moves)}"
    )


def start_engine(flags):
    return GtpProcess([BINARY, "gtp", "--seed=1", "--resign=0", *flags])


def report(title, check, chosen):
    with start_engine(sys.argv[1:]) as engine:
        faults = [(case["file"], fault) for case in chosen if (fault := check(engine, case))]
    print(f"{title}: {len(chosen) - len(faults)} of {len(chosen)}")
    for file, fault in faults:
        print(f"  {file}: {fault}", flush=True)


if __name__ == "__main__":
    small = [case for case in cases(9) if "result" in case]
    report("9x9 results", miscount, small)
    japanese = [case for case in small if case["rules"] == "japanese"]
    report("9x9 Japanese results, after playing on", spoilt_by_playing_on, japanese)
    report("19x19 results", miscount, [case for case in cases(19) if "result" in case])
    for title, finished in [("games", True), ("positions", False)]:
        chosen = [case for case in cases() if ("result" in case) == finished]
        report(f"Dead stones of {title}", misjudged_stones, chosen)
