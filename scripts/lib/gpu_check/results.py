"""The steps that check results. None is timed, so they can run side by side."""

import re
import sys
import threading
from dataclasses import dataclass
from functools import partial

from lib.gpu_check.runner import ROOT, Json, Runner, Step, StepError

# The tests' writer needs only NumPy, and the machine may have no KataGo network at hand.
WRITE_TRANSFORMER = """
import pathlib, runpy, sys
print(runpy.run_path(sys.argv[1])["write_network"](pathlib.Path(sys.argv[2]), 17))
"""
GAMES = """
(;SZ[19]KM[7.5];B[pd];W[dp];B[pq];W[dd];B[qk];W[nc];B[pf];W[pb];B[qc];W[kc])
(;SZ[9]KM[7];B[ee];W[cf];B[dg];W[cg];B[cd])
"""


def failures(table: Json, may_be_untried: bool) -> list[str]:
    """The candidates of a table of first contact that ought to have passed, and did not."""
    harmless = ["passed", "unsuited", *(["untried"] if may_be_untried else [])]
    return [
        f"{each['name']}: {each['verdict']}: {each['reason']}"
        for each in table["candidates"]
        if each["verdict"] not in harmless
    ]


@dataclass
class ResultChecks:
    runner: Runner
    device: str  # The CPU or one GPU.
    gpu: str  # That GPU, or a stand-in.
    machine: Json  # As `keima devices` describes it.

    def programs(self) -> list[str]:
        kernels = ["cuda_backend_tests", "training_kernels_tests"]
        own = kernels if "cuda" in self.machine["backends"] else []
        return ["torch_backend_tests", "torch_inside_tests", "learner_tests", *own]

    def steps(self) -> dict[str, Step]:
        """The longest come first."""
        on_gpu = self.device != "cpu"
        steps: dict[str, Step] = {}
        for name in ["fp16", "bf16", "fp32"]:
            steps[f"Candidates in {name}"] = partial(self.precision, name)
        steps["KataGo transformer"] = self.transformer
        if "cuda_backend_tests" in self.programs():
            # The emulator is slow, and the test suite runs the rest on it.
            pattern = "*" if on_gpu else "CudaDevice.GivesOnly*"
            steps["Kernel tests"] = partial(self.tests, "cuda_backend_tests", pattern)
            steps["Training kernel tests"] = partial(self.tests, "training_kernels_tests", "*")
        steps["LibTorch tests"] = partial(self.tests, "torch_backend_tests", "-Graphs/*")
        if self.machine["cuda_graphs"] or not on_gpu:
            steps["Launch tests"] = partial(self.tests, "torch_inside_tests", "*")
            steps["Graph tests"] = partial(self.tests, "torch_backend_tests", "Graphs/*")
        # The learner's other tests want results to repeat exactly, which cuDNN does not promise.
        steps["Learner tests"] = partial(
            self.tests, "learner_tests", "Losses.*:Padding.*:Staging.*"
        )
        return steps

    def _keima(self, *arguments: object) -> list[Json]:
        # These steps slow one another down, so their timings must not choose for later steps. Each
        # has its own thread, and in one folder they would wait for each other's contacts.
        folder = self.runner.folder / f"contact-{threading.get_ident()}"
        return self.runner.keima(*arguments, KEIMA_FIRST_CONTACT=str(folder))

    def tests(self, program: str, pattern: str) -> str:
        command = [self.runner.build / program, f"--gtest_filter={pattern}", "--gtest_brief=1"]
        output = self.runner.run(*command, KEIMA_TEST_DEVICE=self.device)
        passed = re.search(r"PASSED  \] ([1-9]\d*) test", output)
        if passed is None:
            raise StepError("no test ran")
        return f"{passed[1]} passed"

    def _candidates(self, *flags: object, seconds: float, may_be_untried: bool) -> str:
        [bench] = self._keima("bench", "--first-contact", f"--seconds={max(seconds, 1)}", *flags)
        [table] = bench["first_contact"]
        if found := failures(table, may_be_untried):
            raise StepError("\n    ".join(["not every candidate passed", *found]))
        errors = [each["error"] for each in table["candidates"] if each["verdict"] == "passed"]
        return f"{len(errors)} of {len(table['candidates'])} passed, within {max(errors):.1g}"

    def precision(self, name: str) -> str:
        """Every candidate with the check's own weights, and then the fastest with real ones."""
        flags = [f"--device={self.gpu}", f"--precision={name}"]
        if self.device == "cpu":
            # A stand-in would take long over the built-in network.
            network = self.runner.folder / f"{name}.safetensors"
            self._keima("net", "new", "--blocks=1", "--channels=8", "--out", network)
            flags += ["--net", str(network), "--size=5"]
        text = self._candidates(*flags, seconds=self.runner.limit() * 0.9, may_be_untried=False)
        quick = ["--seconds=0.1", "--threads=2", "--set=engine.max_batch=16"]
        [bench] = self._keima("bench", "--check", *quick, *flags)
        kl, value = bench["policy_kl"], bench["value_error"]
        return f"{text}; {bench['backend']} has policy KL {kl:.1g} and value error {value:.1g}"

    def transformer(self) -> str:
        folder, writer = self.runner.folder, ROOT / "tests/cli/katago_file.py"
        network = self.runner.run(sys.executable, "-c", WRITE_TRANSFORMER, writer, folder).strip()
        flags = ["--net", network, f"--device={self.gpu}"]
        text = self._candidates(*flags, seconds=self.runner.limit() / 2, may_be_untried=True)
        games = folder / "games.sgf"
        games.write_text(GAMES)
        ours = self._keima("net", "eval", games, *flags)
        exact = self._keima("net", "eval", games, *flags[:2], "--device=cpu", "--precision=fp32")
        policy = winrate = 0.0
        for got, wanted in zip(ours, exact, strict=True):
            shares = zip(got["policy"], wanted["policy"], strict=True)
            policy = max(policy, sum(abs(p - q) for p, q in shares if q is not None) / 2)
            winrate = max(winrate, abs(got["winrate"] - wanted["winrate"]))
        text += f"; the fastest moves {policy:.1g} of the policy and {winrate:.1g} of the win rate"
        # These leave room for bf16.
        if not (policy < 0.05 and winrate < 0.03):
            raise StepError(text)
        return text
