"""The command's flags."""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

DESCRIPTION = """Train with self-play workers on a Ray cluster, which need no shared disk.

The learner runs here. A folder that holds a run is resumed. Ctrl-C saves and exits.

  python -m keima.cluster --run runs/9x9 --workers 4
  python -m keima.cluster --run runs/19x19 --workers 64 --address head:6379 --config 19x19-gpu
"""

LEARNER_FLAGS = [
    ("minutes", "M", "How long to train, from now"),
    ("generations", "N", "How many more networks to publish"),
    ("rollback", "N", "Go back to generation N first, and set the later ones aside"),
    ("size", "N", "The board size"),
    ("rules", "NAME", "The rules"),
    ("device", "NAME", "The learner's device. With cpu, the workers use no GPU either"),
    ("threads", "N", "The learner's threads (default: the cores here that no worker can get)"),
    ("backend", "NAME", "What runs networks, in the workers too"),
    ("precision", "NAME", "Arithmetic for inference, in the workers too"),
    ("seed", "N", "The learner's seed. Each worker draws its own"),
    ("config", "FILE", "Read settings from a TOML file, or a preset"),
    ("set", "KEY=VALUE", "Change one setting; `keima options` lists them"),
]


@dataclass(frozen=True)
class Request:
    run: Path
    workers: int
    address: str | None
    worker_device: str
    worker_threads: int | None
    json: bool
    learner_flags: list[str]


def parse(words: Sequence[str]) -> Request:
    given = make_parser().parse_args(words)
    for_the_cpu = {"device": "cpu", "backend": "native", "precision": "int16"}
    on_cpu = any(getattr(given, name)[-1:] == [value] for name, value in for_the_cpu.items())
    return Request(
        run=Path(given.run),
        workers=given.workers,
        address=given.address,
        worker_device=given.worker_device or ("cpu" if on_cpu else "auto"),
        worker_threads=given.worker_threads,
        json=given.json,
        learner_flags=[
            f"--{name}={value}" for name, *_ in LEARNER_FLAGS for value in getattr(given, name)
        ]
        + ["--force"] * given.force,
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m keima.cluster",
        usage="%(prog)s --run DIR --workers N [--address ADDR] [FLAG...]",
        description=DESCRIPTION,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--run", metavar="DIR", required=True, type=folder, help="The run's folder")
    add(
        "--workers",
        metavar="N",
        required=True,
        type=count_up_to(100_000),
        help="How many workers. Those with no room wait for nodes to join",
    )
    add(
        "--address",
        metavar="ADDR",
        type=address,
        help="The cluster's HOST:PORT, or auto (default: start a Ray on loopback)",
    )
    add(
        "--worker-device",
        choices=["auto", "cpu", "cuda"],
        help="auto gives each worker a GPU, if the cluster has any at the start",
    )
    add(
        "--worker-threads",
        metavar="N",
        type=count_up_to(1024),
        help="Cores for each worker (default: an even share of the cluster's)",
    )
    add("--json", action="store_true", help="Write JSON lines to stdout")
    run_flags = parser.add_argument_group("as in `keima learn`")
    for name, value, meaning in LEARNER_FLAGS:
        run_flags.add_argument(
            f"--{name}", metavar=value, action="append", default=[], help=meaning
        )
    run_flags.add_argument(
        "--force",
        action="store_true",
        help="Move aside files in the run's way, or repeat a rollback",
    )
    return parser


def folder(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("needs a value")
    return text


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(
                f"must be a whole number from 1 to {most}, not '{text}'"
            )
        return int(text)

    return count


def address(text: str) -> str:
    host_and_port = re.fullmatch(r"[^/\s]+:([0-9]{1,5})", text)
    if text != "auto" and not (host_and_port and int(host_and_port[1]) < 1 << 16):
        raise argparse.ArgumentTypeError(
            f"must be the head node's HOST:PORT, or auto, not '{text}'"
        )
    return text
