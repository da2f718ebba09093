#include "net/backend/torch/replays.h"

#include <torch/version.h>

#include "base/error.h"
#include "net/backend/torch/capture_lock.h"

// After 2.11, dropping a graph frees the cuBLAS workspace that other graphs of its stream still
// use.
#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR > 11
#undef KEIMA_CUDA_GRAPHS
#endif

#ifdef KEIMA_CUDA_GRAPHS
#include <ATen/cuda/CUDAGraph.h>

// Unlike functions, variables are looked up on loading, and a wheel may meet a Torch without CUDA.
asm(".weak _ZN3c104cuda20CUDACachingAllocator9allocatorE");
#endif

namespace keima {

Replays::Replays(const Graph& network, at::Device device) : network_(network), device_(device) {
  if (device.is_cpu() || cuda_graphs_compiled_in()) return;
  throw Error("engine.cuda_graphs needs a build with CUDA's headers, and LibTorch 2.10 or 2.11");
}

Replays::~Replays() {
  if (recordings_.empty()) return;
  // Each graph is listed in its GPU's random generator, which has no lock of its own.
  const GpuLock lock(GpuUse::capture);
  recordings_.clear();
}

bool Replays::cuda_graphs_compiled_in() {
#ifdef KEIMA_CUDA_GRAPHS
  return true;
#else
  return false;
#endif
}

std::vector<at::Tensor> Replays::run(const Recording& recording) const {
  return network_.run(network_.expand(recording.words, recording.globals, false), 0,
                      recording.wanted);
}

void Replays::record(BatchShape shape, const at::Tensor& words, const at::Tensor& globals) {
  Recording recording{words, globals, shape.outputs};
  if (device_.is_cpu()) recording.outputs = run(recording);
#ifdef KEIMA_CUDA_GRAPHS
  if (device_.is_cuda()) {
    // The plain stream's method is not inline, so this library needs no function of CUDA's runtime.
    c10::cuda::getCurrentCUDAStream().unwrap().synchronize();
    // Earlier structures' pools are freed only here: a capture that is short of memory cannot do
    // it.
    if (recordings_.empty()) c10::cuda::CUDACachingAllocator::emptyCache();
    const auto pool = recordings_.empty() ? at::cuda::graph_pool_handle()
                                          : recordings_.begin()->second.graph->pool();
    recording.graph = std::make_shared<at::cuda::CUDAGraph>();
    recording.graph->capture_begin(pool, cudaStreamCaptureModeThreadLocal);
    try {
      recording.outputs = run(recording);
    } catch (...) {
      recording.graph->capture_end();
      throw;
    }
    recording.graph->capture_end();
  }
#endif
  recordings_.emplace(shape, std::move(recording));
}

std::vector<at::Tensor> Replays::replay(BatchShape shape, const at::Tensor& words,
                                        const at::Tensor& globals) {
  const Recording& recording = recordings_.at(shape);
  recording.words.copy_(words, /*non_blocking=*/true);
  recording.globals.copy_(globals, /*non_blocking=*/true);
#ifdef KEIMA_CUDA_GRAPHS
  if (recording.graph) {
    recording.graph->replay();
    return recording.outputs;
  }
#endif
  const std::vector<at::Tensor> outputs = run(recording);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].defined()) recording.outputs[i].copy_(outputs[i]);
  }
  return recording.outputs;
}

}  // namespace keima
