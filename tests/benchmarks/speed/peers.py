"""The speeds of other programs. Each function gives a rate, or for `import_torch` seconds."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CORES = len(os.sched_getaffinity(0))
# Without these, glibc gives PyTorch's activations back to the kernel after every step.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


def output_of(command, stdin="", **variables):
    done = subprocess.run(
        list(map(str, command)),
        input=stdin,
        capture_output=True,
        text=True,
        env=os.environ | variables,
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def interrupted_after(seconds, command):
    """Gives all that it wrote to stdout, and how long it ran."""
    start = time.monotonic()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            sys.exit(f"{command[0]} ended early:\n{process.communicate(timeout=seconds)[0]}")
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            return process.communicate()[0], time.monotonic() - start


def find_katago(prefix):
    if not Path(prefix or os.environ.get("KEIMA_KATAGO", ""), "bin/katago").exists():
        sys.exit("give --katago the environment of conda-forge's katago=1.16.4=cpu*")


def katago_benchmark(katago, network, size):
    counts = ",".join(str(CORES * each) for each in (2, 4, 8))
    command = katago.command("gtp", network, numEigenThreadsPerModel=CORES)
    command[1] = "benchmark"
    visits = 1600 if size == 9 else 400
    text = output_of([*command, "-boardsize", size, "-v", visits, "-n", 2, "-t", counts])
    return max(map(float, re.findall(r"2 / 2 positions.*?nnEvals/s = ([\d.]+)", text)))


def katago_selfplay(katago, network, size, seconds):
    settings = {
        "bSizes": size,
        "bSizeRelProbs": 1,
        "dataBoardLen": size,
        "allowRectangleProb": 0,
        "numGameThreads": 8 * CORES,
        "numEigenThreadsPerModel": CORES,
    }
    with tempfile.TemporaryDirectory() as folder:
        models = Path(folder, "models")
        models.mkdir()
        shutil.copy(network, models)
        command = [katago.prefix / "bin/katago", "selfplay", "-models-dir", models]
        command += ["-config", katago.prefix / "var/katago/configs/training/selfplay1.cfg"]
        command += ["-output-dir", Path(folder, "out"), "-override-config"]
        command += [",".join(f"{key}={value}" for key, value in settings.items())]
        text, wall = interrupted_after(seconds, command)
    return int(re.findall(r"NN rows: (\d+)", text)[-1]) / wall


def write_leela_network(path, blocks, channels):
    """Format 1: a line for each tensor. A layer is its weights, bias, means and variances."""
    random = np.random.default_rng(1)

    def dense(inputs, outputs):
        return [random.normal(0, inputs**-0.5, inputs * outputs), np.zeros(outputs)]

    def layer(inputs, outputs):
        return [*dense(inputs, outputs), np.zeros(outputs), np.ones(outputs)]

    tensors = layer(9 * 18, channels)
    for _ in range(2 * blocks):
        tensors += layer(9 * channels, channels)
    tensors += layer(channels, 2) + dense(2 * 361, 362)
    tensors += layer(channels, 1) + dense(361, 256) + dense(256, 1)
    lines = (" ".join(f"{value:.4g}" for value in tensor) for tensor in tensors)
    path.write_text("\n".join(["1", *lines, ""]))


def find_leela():
    found = shutil.which("leelaz", path=f"{os.environ['PATH']}:/usr/games")
    return found or sys.exit("there is no leelaz; Debian's package is leela-zero")


def leela_zero(weights):
    command = [find_leela(), "--gtp", "--cpu-only", "--noponder", "-t", CORES, "-w", weights]
    text = output_of(command, f"netbench {300 * CORES}\nquit\n", OPENBLAS_NUM_THREADS="1")
    return float(re.findall(r"-> (\d+) n/s", text)[-1])


def plain_torch(work, network, size, seconds):
    script = Path(__file__).with_name("plain_torch.py")
    command = [sys.executable, script, work, network, size, seconds, CORES]
    return float(output_of(command, **KEEP_MEMORY).split()[0])


def import_torch():
    start = time.monotonic()
    output_of([sys.executable, "-c", "import torch"])
    return time.monotonic() - start
