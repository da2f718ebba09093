#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

#include "net/backend/backend.h"
#include "net/graph/fused_graph.h"
#include "net/graph/model.h"

namespace keima {

// A batch on its device. Spatial values are [rows, channels, height, width], stored channels last,
// and have the type of `planes` throughout the graph. Vectors are always fp32.
struct GraphInput {
  at::Tensor planes;
  at::Tensor globals;
  // These are defined only if some boards are smaller than the batch's.
  at::Tensor mask;          // [rows, 1, height, width]: 1 on the board, else 0.
  at::Tensor board_points;  // Where the mask is 1, as indices into rows * height * width.
};

// A view of our own memory. Throws unless the values fit the shape.
at::Tensor borrow(const void* values, int64_t count, at::IntArrayRef shape, at::ScalarType type);
template <typename Element>
at::Tensor borrow(const std::vector<Element>& values, at::IntArrayRef shape, at::ScalarType type) {
  return borrow(values.data(), std::ssize(values), shape, type);
}
// An fp32 tensor on `device`. On the CPU it borrows `values`.
at::Tensor upload(const std::vector<float>& values, at::IntArrayRef shape, at::Device device);
// Copies a tensor's elements in row-major order.
void download(const at::Tensor& tensor, std::vector<float>& values);

// Runs a Model's graph with Torch's operators, for inference or under autograd.
class Graph {
 public:
  // Gives the tensor of a name in the Model. The graph shares it, so it sees later updates.
  using TensorSource = std::function<at::Tensor(const Node& node, const std::string& name)>;

  Graph(const Model& model, const TensorSource& source, at::Device device,
        at::ScalarType spatial_type);
  virtual ~Graph() = default;

  // How many words of packed planes a point takes.
  int word_count() const;
  int global_count() const { return global_count_; }

  // For the CPU.
  GraphInput expand(const InputRows& rows) const;
  // From tensors on the device: int32 [rows, words, height, width], and the globals. With `padded`,
  // plane 0 marks the points that are on the board.
  GraphInput expand(const at::Tensor& planes, const at::Tensor& globals, bool padded) const;

  // Gives the outputs in fp32, as [rows, height, width, channels] or [rows, channels]. With a
  // positive `statistics_rate`, normalisation uses the batch's statistics and moves the running
  // ones that far towards them. Otherwise it uses the running ones. An output that is not wanted is
  // left undefined, and the steps that only it needs are skipped.
  std::vector<at::Tensor> run(const GraphInput& input, double statistics_rate = 0,
                              OutputSet wanted = kAllOutputs) const;

 protected:
  // A FusedStep with its node's tensors.
  struct Step {
    FusedStep fused;
    Op op = Op::planes;
    std::vector<int> reads;
    std::vector<int> last_uses;  // Values that no later step needs.
    at::Tensor weight;
    at::Tensor bias;
    at::Tensor mean;
    at::Tensor variance;
    at::Tensor frequencies;
    AttentionShape attention;
    float epsilon = 0;
  };

  virtual at::Tensor run_step(const Step& step, const std::vector<at::Tensor>& values,
                              const GraphInput& input, double statistics_rate) const;
  static const at::Tensor& first_input(const Step& step, const std::vector<at::Tensor>& values,
                                       const GraphInput& input);
  // Works in place on `x` where autograd allows it.
  static at::Tensor apply_epilogue(const FusedStep& step, at::Tensor x,
                                   const std::vector<at::Tensor>& values);

 private:
  static Step make_step(const Model& model, const FusedStep& fused, const TensorSource& source);
  std::vector<bool> needed_values(OutputSet wanted) const;
  // Gives the step's value before its epilogue.
  static at::Tensor compute(const Step& step, const std::vector<at::Tensor>& values,
                            const GraphInput& input, double statistics_rate);

  at::ScalarType spatial_type_;
  int plane_count_;
  int global_count_;
  at::Tensor byte_bits_;  // [256, 8]: the bits of every byte.
  std::vector<Step> steps_;
  std::vector<int> outputs_;
  size_t node_count_;
};

}  // namespace keima
