"""What PyTorch does with a network of the same shape, in a process of its own. Prints a rate."""

import argparse
import sys
import time
import warnings
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "scripts"))
from lib.plain_pytorch import load

TRAINING_BATCH = 256


def rate(work, rows, seconds):
    work()
    work()
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        work()
        count += rows
    return count / (time.perf_counter() - start)


def training(flags):
    """Eager, fp32, channels last and fused AdamW, on one batch that is already in place."""
    network = load(flags.network, torch.device("cpu"), torch.float32).train()
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3, fused=True)
    channels = {node["op"]: node["channels"] for node in network.nodes}
    rows, area = TRAINING_BATCH, flags.size**2
    planes = torch.rand(rows, channels["planes"], flags.size, flags.size).round()
    planes = planes.contiguous(memory_format=torch.channels_last)
    globals_ = torch.rand(rows, channels["globals"])
    policy, value = torch.rand(rows, area + 1).softmax(1), torch.rand(rows, 3).softmax(1)
    score, owner = torch.rand(rows, 1), torch.rand(rows, area)

    def step():
        out = network.raw_outputs(planes, globals_)
        moves = torch.cat([out["policy"].flatten(1), out["pass"]], 1)
        loss = (
            functional.cross_entropy(moves, policy)
            + functional.cross_entropy(out["value"], value)
            + functional.huber_loss(out["score"], score)
            + functional.binary_cross_entropy_with_logits(out["ownership"].flatten(1), owner)
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    return rate(step, rows, flags.seconds)


def int8_convolutions(flags):
    """Only the trunk's 3x3 convolutions, each fused with its ReLU, at the best batch size."""
    warnings.simplefilter("ignore")  # PyTorch has deprecated its quantised layers.
    torch.backends.quantized.engine = "onednn"
    network = load(flags.network, torch.device("cpu"), torch.float32)
    trunk = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.kernel_size == (3, 3)]
    width = trunk[0].out_channels

    def at_batch(rows, seconds):
        # A layer keeps the primitive of the first shape that it meets, so each size has its own.
        layers = []
        for plain in trunk[1:]:
            layers.append(torch.ao.nn.intrinsic.quantized.ConvReLU2d(width, width, 3, padding=1))
            weight = torch.quantize_per_tensor(plain.weight.detach(), 0.01, 0, torch.qint8)
            layers[-1].set_weight_bias(weight, torch.zeros(width))
        board = torch.rand(rows, width, flags.size, flags.size)
        board = board.contiguous(memory_format=torch.channels_last)
        board = torch.quantize_per_tensor(board, 0.01, 0, torch.quint8)
        chain = nn.Sequential(*layers)
        return rate(lambda: chain(board), rows, seconds)

    best = max([16, 64, 256], key=lambda rows: at_batch(rows, flags.seconds / 6))
    return at_batch(best, flags.seconds / 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["training", "int8"])
    parser.add_argument("network", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("threads", type=int)
    given = parser.parse_args()
    torch.set_num_threads(given.threads)
    print({"training": training, "int8": int8_convolutions}[given.work](given))
