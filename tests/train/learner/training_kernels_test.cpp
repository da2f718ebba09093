#include <ATen/CPUGeneratorImpl.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros.h>
#include <c10/core/CPUAllocator.h>

#include <bit>
#include <map>

#include "base/error.h"
#include "net/backend/cuda/resources.h"
#include "net/backend/torch/runtime.h"
#include "tests/net/cuda/card.h"
#include "train/learner/torch/kernel_graph.h"
#include "train/learner/torch/kernel_layers.h"

namespace keima {
namespace {

// Puts the CPU's tensors in the emulated card's memory, so that the emulator knows their bounds.
class EmulatedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    const cuda::Context::Guard current(context());
    cuda::Address address = 0;
    cuda::driver().allocate(&address, std::max<size_t>(bytes, 1));
    void* memory = std::bit_cast<void*>(address);
    return {memory, memory, release, at::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  static const cuda::Context& context() {
    static const cuda::Context& only = *new cuda::Context(0);
    return only;
  }
  static void release(void* memory) {
    const cuda::Context::Guard current(context());
    cuda::driver().free.ignoring_errors(std::bit_cast<cuda::Address>(memory));
  }
};

using Results = std::map<std::string, at::Tensor>;

class TrainingKernels : public CardTest {
 protected:
  void SetUp() override {
    CardTest::SetUp();
    use_threads(1);
    static EmulatedAllocator allocator;
    if (is_emulated()) c10::SetCPUAllocator(&allocator, /*priority=*/1);
  }

  static at::Device card() { return open_device(is_emulated() ? "cpu" : device_under_test()); }

  // bf16 holds them exactly.
  static at::Tensor numbers(at::IntArrayRef shape, uint64_t seed) {
    return at::randn(shape, at::detail::createCPUGenerator(seed)).to(at::kBFloat16).to(at::kFloat);
  }

  // Each board but the first is smaller than the batch's.
  static at::Tensor mixed_boards(int boards, int height, int width) {
    at::Tensor mask = at::zeros({boards, 1, height, width});
    for (int i = 0; i < boards; ++i)
      mask[i].slice(1, 0, height - i % height).slice(2, 0, width - 2 * i % width).fill_(1);
    return mask;
  }

  static void expect_near(const Results& actual, const Results& expected, double tolerance) {
    ASSERT_EQ(actual.size(), expected.size());
    for (const auto& [name, wanted] : expected) {
      const at::Tensor error = actual.at(name).to(at::kCPU, at::kFloat) - wanted;
      EXPECT_LE(error.norm().item<double>(), tolerance * wanted.norm().item<double>()) << name;
    }
  }

  struct Layer {
    int boards;
    int channels;
    int height;
    int width;
    bool is_padded;
    bool has_residual;
    bool relu;
  };

  static Results run_layers(const Layer& layer, bool with_kernels) {
    const at::Device device = with_kernels ? card() : at::Device(at::kCPU);
    const at::ScalarType type = with_kernels ? at::kBFloat16 : at::kFloat;
    const auto spatial = [&](uint64_t seed) {
      return channels_first(
                 numbers({layer.boards, layer.height, layer.width, layer.channels}, seed))
          .to(device, type);
    };
    const auto vector = [&](uint64_t seed) { return numbers({layer.channels}, seed).to(device); };
    GraphInput input;
    if (layer.is_padded) {
      input.mask = mixed_boards(layer.boards, layer.height, layer.width).to(device, type);
      input.board_points = input.mask.flatten().nonzero().flatten();
    }
    // Its mean is far from zero, and its rounding makes ties for the maximum.
    const at::Tensor x = spatial(1).mul(4).round().add(20).requires_grad_();
    const at::Tensor residual = layer.has_residual ? spatial(2).requires_grad_() : at::Tensor();
    const NormTensors norm = {vector(3).requires_grad_(), vector(4).requires_grad_(), vector(5),
                              vector(6)};
    at::Tensor y;
    if (with_kernels) {
      y = kernel_norm(x, norm, residual, layer.relu, input, 0.25);
    } else {
      y = normalise(x, norm, input.board_points, 0.25);
      if (layer.has_residual) y = y + residual;
      if (layer.relu) y = y.relu();
      if (layer.is_padded) y = y * input.mask;
    }
    y.backward(spatial(7));
    const at::Tensor other = x.detach().neg().requires_grad_();
    const at::Tensor pooled =
        with_kernels ? kernel_pool(other, input) : pool(Op::pool, other, input.mask);
    pooled.backward(numbers(pooled.sizes(), 8).to(device));
    Results results = {{"output", y},
                       {"mean", norm.mean},
                       {"variance", norm.variance},
                       {"input's gradient", x.grad()},
                       {"weight's gradient", norm.weight.grad()},
                       {"bias's gradient", norm.bias.grad()},
                       {"pool", pooled},
                       {"pool's gradient", other.grad()}};
    if (layer.has_residual) results["residual's gradient"] = residual.grad();
    return results;
  }

  // The outputs on the boards, and then each tensor's gradient or new statistics.
  static Results run_network(const Model& model, bool with_kernels) {
    const at::Device device = with_kernels ? card() : at::Device(at::kCPU);
    Results tensors;
    const auto source = [&](const Node& /*node*/, const std::string& name) {
      const Tensor& given = model.tensors.at(name);
      const bool is_fixed =
          name.ends_with(".mean") || name.ends_with(".variance") || name.ends_with(".frequencies");
      return tensors[name] =
                 upload(given.values, given.shape, device).clone().requires_grad_(!is_fixed);
    };
    const std::unique_ptr<Graph> graph =
        with_kernels ? std::make_unique<KernelGraph>(model, source, device)
                     : std::make_unique<Graph>(model, source, device, at::kFloat);
    const InputRows rows = random_rows(model, 6, 5, 7, 1);
    const at::Tensor mask = mixed_boards(7, 5, 6);
    const at::Tensor words =
        borrow(rows.planes, {7, graph->word_count(), 5, 6}, at::kInt).bitwise_or(1) *
        mask.to(at::kInt);
    const GraphInput input =
        graph->expand(words.to(device), upload(rows.globals, {7, graph->global_count()}, device),
                      /*padded=*/true);
    Results results;
    at::Tensor loss = at::zeros({}, device);
    for (at::Tensor output : graph->run(input, 0.25)) {
      if (output.dim() == 4) output = output * channels_last(mask).to(device);
      loss = loss + output.square().sum();
      results[fmt::format("output {}", results.size())] = output;
    }
    loss.backward();
    std::vector<at::Tensor> gradients;
    for (const auto& [name, tensor] : tensors) {
      if (tensor.requires_grad()) gradients.push_back(tensor.grad().flatten());
      if (!tensor.requires_grad()) results[name] = tensor;
    }
    results["gradients"] = at::cat(gradients);
    return results;
  }
};

TEST_F(TrainingKernels, AgreeWithLibTorchForwardsAndBackwards) {
  const std::vector<Layer> layers = {
      {3, 8, 19, 19, false, false, true}, {35, 24, 3, 5, true, true, true},
      {4, 64, 9, 7, true, false, false},  {2, 192, 5, 5, false, true, false},
      {3, 48, 11, 13, true, true, false}, {3, 2048, 2, 3, true, false, true}};
  for (const Layer& layer : layers) {
    SCOPED_TRACE(layer.channels);
    expect_near(run_layers(layer, true), run_layers(layer, false), 0.005);
  }
}

// The kernels do not take 12 channels, which a nested block of 24 has inside.
TEST_F(TrainingKernels, GiveTheGradientsOfEachArchitectureOnMixedBoards) {
  for (const auto& [architecture, channels] :
       {std::pair(Architecture::residual, 16), std::pair(Architecture::nested, 24),
        std::pair(Architecture::hybrid, 32)}) {
    SCOPED_TRACE(channels);
    Design design;
    design.architecture = architecture;
    design.size = {architecture == Architecture::hybrid ? 4 : 2, channels};
    const Model model = make_network(design, 1);
    expect_near(run_network(model, true), run_network(model, false), 0.1);
  }
}

TEST_F(TrainingKernels, AreRefusedOnACardThatComputesThemWrongly) {
  if (!is_emulated()) GTEST_SKIP() << "it needs the emulator, and this run is on a GPU";
  emulated().doubles_roots = true;
  EXPECT_THROW(run_network(residual_network(1, 8), true), Error);
}

}  // namespace
}  // namespace keima
