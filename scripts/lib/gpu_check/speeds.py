"""The steps that are timed, and so need the machine to themselves."""

import json
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from lib.gpu_check.results import failures
from lib.gpu_check.runner import ROOT, Json, Runner, StepError
from lib.gtp_process import GtpError, GtpProcess


@dataclass(frozen=True)
class Work:
    """A network on the board of a preset, whose other settings it uses."""

    preset: str
    size: int
    blocks: int
    channels: int

    def __str__(self) -> str:
        return f"{self.blocks}x{self.channels} on {self.size}x{self.size}"

    def flags(self) -> list[str]:
        size = settings(f"net.blocks={self.blocks}", f"net.channels={self.channels}")
        size += settings("selfplay.size_schedule=")  # Or a new run would begin on 7x7.
        return ["--config", str(ROOT / f"configs/{self.preset}.toml"), *size]


def settings(*assignments: str) -> list[str]:
    return [f"--set={each}" for each in assignments]


def rate_text(figures: Json) -> str:
    return f"{figures['evals_per_second']:,.0f} evals/s in batches of {figures['batch_size']}"


@dataclass
class SpeedChecks:
    runner: Runner
    devices: str  # All of them train.
    device: str  # The CPU or the first GPU.
    gpu: str  # That GPU, or a stand-in.
    seconds: float
    benches: dict[Work, Json] = field(default_factory=dict)

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    def _network(self, work: Work) -> Path:
        return self.runner.network(work.blocks, work.channels)

    def first_contact(self, work: Work) -> str:
        place = ["--net", self._network(work), f"--device={self.gpu}"]
        # The most promising candidates come first, and an earlier step has checked them all.
        deadline = f"--seconds={self.seconds if self.on_gpu else self.runner.limit()}"
        start = time.monotonic()
        [table] = self.runner.keima("bench", "--first-contact", deadline, *place)[0][
            "first_contact"
        ]
        lines = [f"{time.monotonic() - start:.0f} seconds"]
        for each in table["candidates"]:
            for board in (board for board in each["boards"] if board["size"] == work.size):
                rate = (
                    f"{board['evals_per_second']:,.0f} evals/s in batches of {board['max_batch']}"
                )
                lines.append(f"{each['name']:31} {rate}{', chosen' if board['chosen'] else ''}")
        if found := failures(table, may_be_untried=True):
            raise StepError("\n    ".join(lines + found))
        return "\n    ".join(lines)

    def network(self, work: Work) -> str:
        # In a few seconds, games of many visits would all be asking for one cached opening.
        quick = settings("selfplay.visits=8", "engine.cache_mb=0")
        place = ["--net", self._network(work), f"--device={self.device}"]
        preset = work.flags()[:2]
        [bench] = self.runner.keima(
            "bench", *preset, *quick, *place, f"--seconds={self.seconds / 2}"
        )
        self.benches[work] = bench
        return f"{rate_text(bench)}, {bench['backend']} {bench['precision']}"

    def _earlier(self, work: Work) -> Json:
        if work not in self.benches:
            raise StepError("the network's own rate is not known")
        return self.benches[work]

    def selfplay(self, work: Work) -> str:
        bench = self._earlier(work)
        tuned = bench["suggested"]

        def rate(figures: Json) -> str:
            evals = figures["selfplay_evals_per_second"]
            return f"{evals:,.0f} evals/s ({evals / bench['evals_per_second']:.0%} of the network)"

        flags = (
            f"--threads {tuned['threads']} --set selfplay.batch_size={tuned['selfplay_batch_size']}"
        )
        if self.on_gpu:
            flags += f" --set engine.max_batch={tuned['max_batch']}"
        return f"{rate(bench)}, or {rate(tuned)} with {flags}"

    def plain_pytorch(self, work: Work) -> str:
        ours = self._earlier(work)
        precision = ours["precision"] if self.on_gpu else "fp32"
        output = self.runner.run(
            self.runner.shell_function("python_with_torch").strip(),
            ROOT / "scripts/lib/plain_pytorch.py",
            self._network(work),
            f"--size={work.size}",
            f"--device={self.device}",
            f"--precision={precision}",
            f"--seconds={self.seconds / 8}",
        )
        theirs = json.loads(output)
        ratio = ours["selfplay_evals_per_second"] / theirs["evals_per_second"]
        return f"{rate_text(theirs)}, {precision}; whole self-play is {ratio:.2f} times that"

    def clock(self, work: Work) -> str:
        """The board is not the one that the engine starts with, so it must warm up again."""
        # A stand-in on a busy CPU promises no time, so it gets long periods and few visits.
        period, flags = (1, ["--lag=0.3"]) if self.on_gpu else (60, ["--visits=16"])
        place = ["--net", self._network(work), f"--device={self.gpu}", "--size=9", "--resign=0"]
        log = self.runner.folder / "gtp.log"
        command = [self.runner.build / "keima", "gtp", *place, *flags]
        with log.open("w") as errors, GtpProcess(command, errors.fileno()) as engine:
            watchdog = threading.Timer(self.runner.limit(), engine.process.kill)
            watchdog.start()

            def seconds_for(*commands: str) -> float:
                start = time.monotonic()
                engine.ask(*commands)
                return time.monotonic() - start

            try:
                set_up = seconds_for(f"boardsize {work.size}", f"time_settings 0 {period} 1")
                slowest = max(seconds_for(f"genmove {colour}") for colour in "bwbwbw")
            except (GtpError, OSError) as error:
                raise StepError(
                    "\n    ".join([str(error), *log.read_text().splitlines()])
                ) from None
            finally:
                watchdog.cancel()
        text = f"ready in {set_up:.1f} s; the slowest of 6 moves took {slowest:.2f} of {period} s"
        if slowest > period:
            raise StepError(text)
        return text

    def training_step(self, work: Work) -> str:
        """A few short games, and then steps with the preset's whole batch."""
        run = self.runner.folder / "step"
        quick = settings(
            *["selfplay.visits=2", "selfplay.full_share=1", "selfplay.max_moves_per_point=0.5"],
            *["selfplay.batch_size=1", "train.generation_rows=200", "rating.share=0"],
            *([] if self.on_gpu else ["train.batch_size=16", "train.reuse=0.2"]),
        )
        place = ["--run", run, f"--device={self.gpu}", f"--threads={4 if self.on_gpu else 1}"]
        [line] = self.runner.keima("train", *work.flags(), *place, "--generations=1", *quick)
        if not (line["samples"] > 0 and 0 < line["loss"] < 100):
            raise StepError(f"it trained on {line['samples']} samples, with loss {line['loss']}")
        return f"{line['samples']:,} samples for {work}, with loss {line['loss']:.2f}"

    def training(self, work: Work) -> str:
        run = self.runner.folder / "run"
        place = ["--run", run, f"--device={self.devices}", f"--minutes={self.seconds / 60}"]
        # Small enough for several generations to be played and trained in the time.
        games, rows = (32, 10_000) if self.on_gpu else (4, 300)
        quick = settings("selfplay.visits=8", "train.warmup_steps=10", "train.stage_rows=inf")
        quick += settings(f"selfplay.batch_size={games}", f"train.generation_rows={rows}")
        lines = self.runner.keima("train", *work.flags(), *place, *quick)
        self.runner.keima("games", run)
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
