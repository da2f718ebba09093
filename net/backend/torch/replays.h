#pragma once

#include <map>
#include <memory>

#include "net/backend/device.h"
#include "net/backend/torch/graph.h"

namespace at::cuda {
struct CUDAGraph;
}

namespace keima {

// A Graph's CUDA graphs, one for each shape of batch. On a CPU it keeps the same fixed buffers,
// and runs the network in place of a graph. Use it on one thread and one stream, not the default.
class Replays {
 public:
  static bool cuda_graphs_compiled_in();

  Replays(const Graph& network, at::Device device);
  Replays(const Replays&) = delete;
  Replays& operator=(const Replays&) = delete;
  ~Replays();

  // The caller has run this shape before, and holds a GpuLock for capture. The inputs are on the
  // device, as Graph::expand takes them, and become the graph's own.
  void record(BatchShape shape, const at::Tensor& words, const at::Tensor& globals);
  // The graphs share memory, so the outputs last only until the next replay of any shape.
  std::vector<at::Tensor> replay(BatchShape shape, const at::Tensor& words,
                                 const at::Tensor& globals);

 private:
  struct Recording {
    at::Tensor words;
    at::Tensor globals;
    OutputSet wanted;
    std::vector<at::Tensor> outputs = {};
    std::shared_ptr<at::cuda::CUDAGraph> graph = nullptr;
  };

  std::vector<at::Tensor> run(const Recording& recording) const;

  const Graph& network_;
  at::Device device_;
  std::map<BatchShape, Recording> recordings_;
};

}  // namespace keima
