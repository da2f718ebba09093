"""Times a Keima network as one would run it in PyTorch: eager, channels last, inputs in place."""

import argparse
import json
import runpy
import time
from pathlib import Path
from typing import Any

import torch

GRAPH_SOURCE = Path(__file__).resolve().parents[2] / "python/keima/_torch_graph.py"
PRECISIONS = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
LONGEST_BATCH_SECONDS = 0.2


def load(path: Path, device: torch.device, dtype: torch.dtype) -> Any:
    """A machine with no network may lack the safetensors package, and has no built `keima`."""
    data = bytearray(path.read_bytes())
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    graph = json.loads(header.pop("__metadata__")["graph"])
    tensors = {}
    for name, entry in header.items():
        first, end = entry["data_offsets"]
        values = torch.frombuffer(data[start + first : start + end], dtype=torch.float32)
        tensors[name] = values.view(entry["shape"])
    module = runpy.run_path(str(GRAPH_SOURCE))["Graph"](graph, tensors)
    return module.eval().to(device, dtype, memory_format=torch.channels_last)


def rate(network: Any, size: int, rows: int, seconds: float) -> float:
    like = next(network.parameters())
    channels = {node["op"]: node["channels"] for node in network.nodes}
    planes = torch.rand(rows, channels["planes"], size, size).round()
    inputs = (
        planes.to(like).contiguous(memory_format=torch.channels_last),
        torch.zeros(rows, channels["globals"]).to(like),
    )

    def finish() -> None:
        if like.is_cuda:
            torch.cuda.synchronize(like.device)

    network.raw_outputs(*inputs)
    finish()
    start, batches = time.perf_counter(), 0
    while batches == 0 or time.perf_counter() - start < seconds:
        network.raw_outputs(*inputs)
        batches += 1
    finish()
    return batches * rows / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument("--size", type=int, required=True)
    parser.add_argument("--device", type=torch.device, required=True)
    parser.add_argument("--precision", choices=PRECISIONS, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    args = parser.parse_args()

    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    network = load(args.network, args.device, PRECISIONS[args.precision])
    trials: dict[int, float] = {}
    for rows in (32, 64, 128, 256, 512, 1024, 2048):
        try:
            trials[rows] = rate(network, args.size, rows, args.seconds / 14)
        except torch.OutOfMemoryError:
            break
        if rows / trials[rows] > LONGEST_BATCH_SECONDS:
            break
    best = max(trials, key=trials.__getitem__)
    evals = rate(network, args.size, best, args.seconds / 2)
    print(json.dumps({"evals_per_second": evals, "batch_size": best}))


if __name__ == "__main__":
    main()
