"""Builds Keima, checks it on a GPU, and prints a report. It goes on after a step has failed."""

import argparse
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from lib.gpu_check.results import ResultChecks
from lib.gpu_check.runner import Json, Report, Runner, StepError
from lib.gpu_check.speeds import SpeedChecks, Work

GPU_WORKS = (Work("9x9-gpu", 9, 6, 96), Work("19x19-gpu", 19, 15, 192))
CPU_WORKS = (Work("9x9-cpu", 9, 2, 16), Work("19x19-gpu", 19, 1, 8))


def build(runner: Runner, *targets: str) -> str:
    start = time.monotonic()
    runner.shell_function("build", *targets)
    return f"{', '.join(targets)} in {time.monotonic() - start:.0f} seconds"


def describe_machine(runner: Runner, on_gpu: bool, machine: Json) -> str:
    """Fills in `machine`."""
    machine |= runner.keima("devices")[0]
    cuda = "with CUDA" if machine["cuda"] else "without CUDA"
    graphs = "with graphs" if machine["cuda_graphs"] else "without graphs"
    version = runner.run(runner.build / "keima", "--version").strip()
    text = f"{version}, LibTorch {machine['torch']} {cuda}, {graphs}"
    text += f"; {machine['cpu']}, {machine['cores']} cores"
    for card in machine["cards"]:
        text += f"; {card['name']}, {card['memory_bytes'] >> 20} MB, driver {card['driver']}"
    if on_gpu and machine["gpus"] == 0:
        raise StepError(f"no GPU can be used ({text}). --device cpu checks the CPU")
    if on_gpu and shutil.which("nvidia-smi"):
        modes = runner.run("nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader")
        machine["is_exclusive"] = "Exclusive" in modes
    return text


def check(args: argparse.Namespace, runner: Runner, report: Report) -> None:
    on_gpu = args.device != "cpu"
    device = "cuda:0" if args.device == "cuda" else args.device.split(",")[0]
    gpu = device if on_gpu else "test:0"
    machine: Json = {"is_exclusive": False}
    report.add("Build", partial(build, runner, "keima"))
    if not report.failed:
        report.add("Machine", partial(describe_machine, runner, on_gpu, machine))
    if report.failed or report.missed:
        return

    results = ResultChecks(runner, device, gpu, machine)
    report.add("Build of the tests", partial(build, runner, *results.programs()))
    at_once = 1 if machine["is_exclusive"] else max(1, len(os.sched_getaffinity(0)) // 2)
    report.add_side_by_side(results.steps(), at_once)

    speeds = SpeedChecks(runner, args.device, device, gpu, args.seconds)
    small, large = GPU_WORKS if on_gpu else CPU_WORKS
    for work in (small, large):
        board = f"{work.size}x{work.size}"
        report.add(
            f"First contact, {work.blocks}x{work.channels}", partial(speeds.first_contact, work)
        )
        report.add(str(work), partial(speeds.network, work))
        report.add(f"Self-play on {board}", partial(speeds.selfplay, work))
        report.add(f"Plain PyTorch on {board}", partial(speeds.plain_pytorch, work))
    report.add("Moves on a clock", partial(speeds.clock, large))
    report.add("Training step on 19x19", partial(speeds.training_step, large))
    report.add("Training on 9x9", partial(speeds.training, small))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/gpu-check", description=__doc__)
    parser.add_argument(
        "--device",
        default="cuda",
        help="cpu, cuda, cuda:N, or a list. All train, and the first is tested and timed",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=30,
        help="the length of the training run (default 30). Each timing takes half of it",
    )
    parser.add_argument(
        "--minutes",
        type=float,
        default=9,
        help="the deadline for everything, the build included (default 9)",
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds-spent", type=float, default=0, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not re.fullmatch(r"cpu|cuda|cuda:\d+(,cuda:\d+)*", args.device):
        parser.error(f"--device must be cpu, cuda, cuda:N or a list, not '{args.device}'")
    if not 1 <= args.seconds <= 3600:
        parser.error("--seconds must be from 1 to 3600")
    if not 0 < args.minutes <= 1440:
        parser.error("--minutes must be above 0, and at most 1440")
    return args


def main() -> int:
    args = parse_arguments()
    start = time.monotonic() - args.seconds_spent
    with tempfile.TemporaryDirectory(prefix="keima-gpu-check-") as folder:
        # Every first contact is made afresh, and the user's own results stay as they are.
        os.environ["KEIMA_FIRST_CONTACT"] = f"{folder}/first-contact"
        # The learner then fails if its kernels do, where it would only warn.
        os.environ.setdefault("KEIMA_TRAINING_KERNELS", "1")
        longest = max(90 + 2 * args.seconds, 60 * args.minutes / 4)
        runner = Runner(args.build, Path(folder), start + 60 * args.minutes, longest)
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, lambda *_: runner.stop())
        report = Report(runner)
        check(args, runner, report)
    print(f"{report.verdict()}. It took {time.monotonic() - start:.0f} seconds.")
    return 1 if report.failed or report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
