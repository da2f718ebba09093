"""The memory of `serve` as it opens collections."""

import itertools
import resource
import string
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from server import Server

CAP = 4 << 30


def collection(games, moves):
    points = itertools.cycle(itertools.product(string.ascii_lowercase[:19], repeat=2))
    nodes = "".join(f";{'BW'[i % 2]}[{''.join(next(points))}]" for i in range(moves))
    return f"(;SZ[19]KM[7.5]{nodes})".encode() * games


def megabytes(server, key):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split(f"{key}:")[1].split()[0]) / 1000


for games, moves, times in [(500, 251, 20), (500, 2500, 1), (62, 20_000, 1)]:
    contents = collection(games, moves)
    with Server() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (CAP, CAP))
        start = megabytes(server, "VmRSS")
        for _ in range(times):
            server.fetch("/api/open", contents)
        time.sleep(1)
        print(
            f"{games} games in {len(contents) / 1e6:.2f} MB, opened {times} times: "
            f"{start:.0f} MB at the start, {megabytes(server, 'VmHWM'):.0f} MB at the peak, "
            f"{megabytes(server, 'VmRSS'):.0f} MB a second later"
        )
