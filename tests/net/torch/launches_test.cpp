// Counts the operators that reach Torch's dispatcher. A stand-in makes the same calls as a
// real one, on which each of those that are counted here is one kernel.

#include <ATen/record_function.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "net/backend/torch/torch_device.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/reference/reference.h"
#include "tests/support/test_device.h"

namespace keima {
namespace {

using Launches = std::map<std::string, int>;

// These launch nothing, unless they make a copy.
bool is_bookkeeping(const std::string& name) {
  static const std::set<std::string> names = {
      "contiguous",      "empty",     "flatten", "narrow",       "permute",   "reshape",
      "select",          "t",         "to",      "transpose",    "unflatten", "view",
      "view_as_complex", "unsqueeze", "expand",  "scalar_tensor"};
  return names.contains(name);
}

// Those that this thread calls during `work`, leaving out what they call in turn.
Launches launches_of(const std::function<void()>& work) {
  static Launches launches;
  static std::vector<std::string> open;
  const auto enter = [](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
    const std::string name = std::string(call.name()).substr(std::string("aten::").size());
    if (open.empty() ? !is_bookkeeping(name) : is_bookkeeping(open.front()) && name == "copy_")
      ++launches[name];
    open.push_back(name);
    return nullptr;
  };
  const auto leave = [](const at::RecordFunction&, at::ObserverContext*) { open.pop_back(); };
  const at::CallbackHandle handle =
      at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave));
  work();
  at::removeCallback(handle);
  return std::exchange(launches, {});
}

Launches operator-(Launches more, const Launches& fewer) {
  for (const auto& [name, count] : fewer) more[name] -= count;
  std::erase_if(more, [](const auto& entry) { return entry.second == 0; });
  return more;
}

class TorchLaunches : public testing::Test {
 protected:
  struct Counts {
    Launches preparing;
    Launches running;
  };

  // Runs one batch, and checks its wanted outputs against the slow reference.
  Counts run(const DeviceNetwork& network, const Model& model, OutputSet wanted = kAllOutputs) {
    const InputRows input = random_rows(model, 5, 4, 3, 1);
    HostBuffers buffers;
    Counts counts;
    counts.preparing =
        launches_of([&] { buffers = device_->prepare(0, network, {5, 4, 3, wanted}); });
    std::ranges::copy(input.planes, buffers.planes.begin());
    std::ranges::copy(input.globals, buffers.globals.begin());
    counts.running = launches_of([&] { device_->launch(0); });
    EXPECT_GT(device_->wait(0), 0);

    std::vector<std::vector<double>> expected = reference_outputs(model, input);
    std::vector<std::vector<float>> actual;
    for (size_t i = 0; i < expected.size(); ++i) {
      if (!contains(wanted, i)) expected[i].clear();
      actual.emplace_back(buffers.outputs[i].begin(), buffers.outputs[i].end());
    }
    EXPECT_LT(relative_error(actual, expected), 1e-2);
    return counts;
  }

  // Of a batch that is not the network's first.
  Launches steady(const Model& model, bool fuse = true, OutputSet wanted = kAllOutputs) {
    const auto network = device_->load(model, {.precision = Precision::fp16, .fuse = fuse});
    run(*network, model, wanted);
    return run(*network, model, wanted).running;
  }

  Device& device() { return *device_; }

 private:
  std::unique_ptr<Device> device_ = make_torch_device(device_under_test());
};

// Its second block pools, and the others are plain.
Model keima_network(int blocks, int seed = 2) {
  return with_random_tensors(make_residual_network(blocks, 16, 1), seed);
}

// The blocks are KataGo's, which normalise and activate before each convolution.
Model preactivation_network(int blocks, Op activation) {
  ModelBuilder net(1);
  int trunk = net.conv("stem", net.planes(22), 16, 3);
  net.globals(1);
  for (int block = 0; block < blocks; ++block) {
    int value = trunk;
    for (const char* half : {"a", "b"}) {
      const std::string name = std::to_string(block) + half;
      const int active =
          net.push({name + ".act", activation, {net.norm(name + ".norm", value)}, 16});
      value = net.conv(name + ".conv", active, 16, 3);
    }
    trunk = net.add(std::to_string(block), value, trunk);
  }
  net.output("out", trunk);
  return with_random_tensors(net.model(), 2);
}

TEST_F(TorchLaunches, AResidualBlockTakesTwo) {
  EXPECT_EQ(steady(keima_network(3)) - steady(keima_network(2)),
            Launches({{"cudnn_convolution_relu", 1}, {"cudnn_convolution_add_relu", 1}}));
  // On a GPU, each conv2d launches a second kernel for its bias.
  EXPECT_EQ(steady(keima_network(3), false) - steady(keima_network(2), false),
            Launches({{"conv2d", 2}, {"add_", 1}, {"relu_", 2}}));
}

TEST_F(TorchLaunches, ABlockThatPoolsTakesSeven) {
  EXPECT_EQ(steady(keima_network(2)) - steady(keima_network(1)),
            Launches({{"cudnn_convolution_relu", 1},
                      {"mean", 1},
                      {"amax", 1},
                      {"copy_", 1},
                      {"linear", 1},
                      {"add", 1},
                      {"cudnn_convolution_add_relu", 1}}));
}

TEST_F(TorchLaunches, APreactivationBlockFusesItsFirstConvolution) {
  EXPECT_EQ(steady(preactivation_network(2, Op::relu)) - steady(preactivation_network(1, Op::relu)),
            Launches({{"batch_norm", 1},
                      {"relu_", 1},
                      {"cudnn_convolution_relu", 1},
                      {"conv2d", 1},
                      {"add_", 1}}));
}

TEST_F(TorchLaunches, AttentionANormAndARotationTakeOneEach) {
  Launches launches = steady(transformer(16, {2, 2, 8, 8}));
  EXPECT_EQ(launches["scaled_dot_product_attention"], 1);
  EXPECT_EQ(launches["rms_norm"], 1);
  EXPECT_EQ(launches["mul"], 3);  // Two rotations, and the gate.
  for (const char* unfused : {"cos", "square", "rsqrt"}) EXPECT_EQ(launches[unfused], 0) << unfused;
}

TEST_F(TorchLaunches, AHeadThatIsNotWantedCostsNothing) {
  const Model model = keima_network(1);
  const OutputSet rest = ~(OutputSet{1} << model.output_index("ownership"));
  // The copies are the conversion to fp32 and the download.
  EXPECT_EQ(steady(model) - steady(model, true, rest), Launches({{"linear", 1}, {"copy_", 2}}));
}

// Preparing a batch runs the network only to tune it and capture it.
TEST_F(TorchLaunches, LaterGenerationsReuseTheGraphsOfTheFirst) {
  const DeviceSettings settings{.precision = Precision::fp16, .use_graphs = true};
  const auto captures = [&](const DeviceNetwork& network, const Model& model) {
    return run(network, model).preparing.contains("linear");
  };
  const Model first = keima_network(1, 2);
  const Model second = keima_network(1, 3);
  auto old_network = device().load(first, settings);
  EXPECT_TRUE(captures(*old_network, first));
  auto new_network = device().load(second, settings);
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_FALSE(captures(*new_network, second));
    EXPECT_FALSE(captures(*old_network, first));
  }
  old_network.reset();
  new_network.reset();
  EXPECT_FALSE(captures(*device().load(second, settings), second));

  // Only one structure is kept once no network uses it.
  for (const int blocks : {2, 3}) {
    const Model grown = keima_network(blocks);
    EXPECT_TRUE(captures(*device().load(grown, settings), grown));
  }
  EXPECT_TRUE(captures(*device().load(first, settings), first));
}

}  // namespace
}  // namespace keima
