"""Checks Keima on a GPU, and prints a report. It fails if any step does, but runs them all."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Json = dict[str, Any]


@dataclass(frozen=True)
class Work:
    """A board and a network of one of the presets."""

    preset: str
    size: int
    blocks: int
    channels: int

    def __str__(self) -> str:
        return f"{self.blocks}x{self.channels} on {self.size}x{self.size}"

    def flags(self) -> list[str]:
        return ["--config", str(ROOT / f"configs/{self.preset}.toml")]


def preset(name: str) -> Work:
    text = (ROOT / f"configs/{name}.toml").read_text()
    found = dict(re.findall(r"^(size|blocks|channels) = (\d+)", text, re.M))
    return Work(name, int(found["size"]), int(found["blocks"]), int(found["channels"]))


class StepError(Exception):
    pass


class Check:
    """Each public step gives its line of the report, or raises a StepError."""

    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.build: Path = args.build
        self.device: str = args.device
        self.seconds: float = args.seconds
        self.pytorch: str = args.pytorch
        self.folder = folder
        self.on_gpu = self.device != "cpu"
        self.first_device = "cuda:0" if self.device == "cuda" else self.device.split(",")[0]
        self.has_graphs = False
        self.is_shareable = True
        self.benches: dict[Work, Json] = {}

    def _run(self, *command: object, **variables: str) -> str:
        limit = 120 + 2 * self.seconds
        try:
            done = subprocess.run(
                [str(word) for word in command],
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=limit,
            )
        except subprocess.TimeoutExpired:
            raise StepError(f"it did not end in {limit:.0f} seconds") from None
        except OSError as error:
            raise StepError(str(error)) from None
        if done.returncode != 0:
            shown = " ".join(map(str, command))
            output = [*done.stdout.splitlines()[-30:], *done.stderr.splitlines()[-10:]]
            raise StepError("\n    ".join([f"exit status {done.returncode} from {shown}", *output]))
        return done.stdout

    def _keima(self, *arguments: object) -> list[Json]:
        output = self._run(self.build / "keima", *arguments, "--json")
        return [json.loads(line) for line in output.splitlines()]

    def machine(self) -> str:
        [found] = self._keima("devices")
        self.has_graphs = found["cuda_graphs"]
        cuda = "with CUDA" if found["cuda"] else "without CUDA"
        graphs = "with graphs" if self.has_graphs else "without graphs"
        version = self._run(self.build / "keima", "--version").strip()
        text = f"{version}, LibTorch {found['torch']} {cuda}, {graphs}"
        text += f"; {found['cpu']}, {found['cores']} cores"
        if not self.on_gpu:
            return text
        if found["gpus"] == 0:
            raise StepError(f"no GPU can be used ({text}). --device cpu checks the CPU")
        if shutil.which("nvidia-smi"):
            modes = self._run("nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader")
            self.is_shareable = "Exclusive" not in modes
            query = "--query-gpu=name,memory.total,driver_version"
            text += "; " + "; ".join(
                self._run("nvidia-smi", query, "--format=csv,noheader").splitlines()
            )
        return text

    def tests(self, program: str, pattern: str) -> str:
        command = [self.build / program, f"--gtest_filter={pattern}", "--gtest_brief=1"]
        output = self._run(*command, KEIMA_TEST_DEVICE=self.first_device)
        passed = re.search(r"PASSED  \] ([1-9]\d*) test", output)
        if passed is None:
            raise StepError("no test ran")
        return f"{passed[1]} passed"

    def precision(self, name: str) -> str:
        flags = ["--device", self.first_device, "--precision", name, "--seconds=0.1"]
        if name != "int16":
            flags.append("--backend=torch")
        [bench] = self._keima("bench", "--check", *flags)
        return f"policy KL {bench['policy_kl']:.1g}, value error {bench['value_error']:.1g}"

    def _bench(self, work: Work, *flags: str) -> Json:
        network = self.folder / f"{work.preset}.safetensors"
        if not network.exists():
            size = [f"--blocks={work.blocks}", f"--channels={work.channels}"]
            self._keima("net", "new", *size, "--out", network)
        # In a few seconds, games of many visits would all be asking for one cached opening.
        quick = ["--set=selfplay.visits=8", "--set=engine.cache_mb=0"]
        place = ["--net", network, "--device", self.first_device, f"--seconds={self.seconds / 3}"]
        return self._keima("bench", *work.flags(), *quick, *place, *flags)[0]

    def network(self, work: Work) -> str:
        bench = self.benches[work] = self._bench(work)
        return f"{rate_text(bench)}, {bench['precision']}"

    def _earlier(self, work: Work) -> Json:
        if work not in self.benches:
            raise StepError("the network's own rate is not known")
        return self.benches[work]

    def plain_pytorch(self, work: Work) -> str:
        ours = self._earlier(work)
        if not self.pytorch:
            raise StepError("PyTorch could not be installed")
        precision = ours["precision"] if self.on_gpu else "fp32"
        output = self._run(
            self.pytorch,
            ROOT / "scripts/lib/plain_pytorch.py",
            self.folder / f"{work.preset}.safetensors",
            f"--size={work.size}",
            f"--device={self.first_device}",
            f"--precision={precision}",
            f"--seconds={self.seconds / 12}",
        )
        theirs = json.loads(output)
        ratio = ours["evals_per_second"] / theirs["evals_per_second"]
        return f"{rate_text(theirs)}, {precision}; Keima is {ratio:.2f} times that"

    def selfplay(self, work: Work) -> str:
        bench = self._earlier(work)
        tuned = bench["suggested"]

        def share(figures: Json) -> str:
            return f"{figures['selfplay_evals_per_second'] / bench['evals_per_second']:.0%}"

        flags = (
            f"--threads {tuned['threads']} --set selfplay.batch_size={tuned['selfplay_batch_size']}"
        )
        if self.on_gpu:
            flags += f" --set engine.max_batch={tuned['max_batch']}"
        return f"{share(bench)} of the network's rate, or {share(tuned)} with {flags}"

    def graphs(self, work: Work) -> str:
        plain, replayed = self._earlier(work), self._bench(work, "--set=engine.cuda_graphs=true")
        keys = ("evals_per_second", "visits_per_second")
        network, search = (replayed[key] / plain[key] for key in keys)
        return f"{network:.2f} times the network's rate, and {search:.2f} times one search's"

    def training(self, work: Work) -> str:
        run = self.folder / "run"
        place = ["--run", run, "--device", self.device, f"--minutes={self.seconds / 60}"]
        # Small enough for several generations to be played and trained in the time.
        games, rows = (32, 10_000) if self.on_gpu else (4, 300)
        quick = ["selfplay.visits=8", "train.warmup_steps=10"]
        quick += [f"selfplay.batch_size={games}", f"train.generation_rows={rows}"]
        lines = self._keima("train", *work.flags(), *place, *(f"--set={each}" for each in quick))
        self._keima("games", run)
        if len(lines) < 2:
            raise StepError(f"only {len(lines)} generations were trained; raise --seconds")
        first, last = lines[0]["loss"], min(line["loss"] for line in lines[1:])
        if not last < first:
            raise StepError(f"the loss did not fall from {first}")
        rates = sorted(line["samples_per_second"] for line in lines)
        return (
            f"{rates[len(rates) // 2]:,.0f} samples/s for {work}; {len(lines)} generations, "
            f"{lines[-1]['games']:,} games, loss from {first:.2f} to {last:.2f}"
        )


def rate_text(figures: Json) -> str:
    return f"{figures['evals_per_second']:,.0f} evals/s in batches of {figures['batch_size']}"


class Report:
    def __init__(self) -> None:
        self.failed: list[str] = []

    def add(self, label: str, step: Callable[[], str]) -> None:
        try:
            text = step()
        except StepError as error:
            self.failed.append(label.strip())
            text = f"FAILED: {error}"
        print(f"{label:20} {text}", flush=True)


def check_results(check: Check, report: Report) -> None:
    """Nothing here is timed, so the steps run side by side."""
    # The learner's other tests want results to repeat exactly, which cuDNN does not promise.
    steps: dict[str, Callable[[], str]] = {
        "Back-end tests": partial(check.tests, "torch_backend_tests", "-Graphs/*"),
        "Learner tests": partial(check.tests, "learner_tests", "Losses.*:Padding.*:Staging.*"),
    }
    if check.has_graphs or not check.on_gpu:
        steps["Graph tests"] = partial(check.tests, "torch_backend_tests", "Graphs/*")
    for name in ["fp32", "fp16", "bf16"] + ([] if check.on_gpu else ["int16"]):
        steps[f"{name} against CPU"] = partial(check.precision, name)
    at_once = max(1, len(os.sched_getaffinity(0)) // 2) if check.is_shareable else 1
    with ThreadPoolExecutor(at_once) as pool:
        for label, future in [(label, pool.submit(step)) for label, step in steps.items()]:
            report.add(label, future.result)


def check_speed(check: Check, report: Report) -> None:
    works = [preset("9x9-gpu"), preset("19x19-gpu")] if check.on_gpu else [preset("9x9-cpu")]
    report.add("Training", partial(check.training, works[0]))
    for work in works:
        report.add(str(work), partial(check.network, work))
        report.add("  Plain PyTorch", partial(check.plain_pytorch, work))
        report.add("  Self-play", partial(check.selfplay, work))
        if check.on_gpu and check.has_graphs and work == works[0]:
            report.add("  CUDA graphs", partial(check.graphs, work))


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
        default=60,
        help="the length of the training run (default 60). Each timing takes a third of it",
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--build-seconds", type=float, default=0, help=argparse.SUPPRESS)
    parser.add_argument("--pytorch", default="", help=argparse.SUPPRESS)
    parser.add_argument("--arguments-only", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not re.fullmatch(r"cpu|cuda|cuda:\d+(,cuda:\d+)*", args.device):
        parser.error(f"--device must be cpu, cuda, cuda:N or a list, not '{args.device}'")
    if not 1 <= args.seconds <= 3600:
        parser.error("--seconds must be from 1 to 3600")
    return args


def main() -> int:
    args = parse_arguments()
    if args.arguments_only:
        return 0
    start, report = time.monotonic(), Report()
    with tempfile.TemporaryDirectory(prefix="keima-gpu-check-") as folder:
        check = Check(args, Path(folder))
        report.add("Machine", check.machine)
        if not report.failed:
            check_results(check, report)
            check_speed(check, report)
    total = args.build_seconds + time.monotonic() - start
    verdict = f"FAILED: {', '.join(report.failed)}" if report.failed else "All passed"
    print(f"{verdict}. It took {total:.0f} seconds, {args.build_seconds:.0f} of them to build.")
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main())
