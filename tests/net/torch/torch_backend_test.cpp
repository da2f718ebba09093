#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string>
#include <thread>
#include <vector>

#include "base/build_info.h"
#include "base/error.h"
#include "base/os/system.h"
#include "net/backend/torch_library.h"
#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"
#include "tests/net/reference/reference.h"

namespace keima {
namespace {

constexpr double kFp32Tolerance = 1e-5;

// Three blocks are the fewest that include a pooling one.
Model network(int channels) {
  return with_random_tensors(make_residual_network(3, channels, 1), 2);
}

std::unique_ptr<Backend> on_cpu(const Model& model, Precision precision = Precision::fp32) {
  return torch_inference().make_backend(model, precision);
}

double error_on(Backend& backend, const Model& model, int width, int height, int count) {
  Inference inference{random_rows(model, width, height, count, 3), {}};
  backend.submit(inference);
  backend.wait(inference);
  return relative_error(inference.outputs, reference_outputs(model, inference.input));
}

TEST(TorchBackend, MatchesTheReferenceOnAnyShape) {
  for (const int channels : {1, 13, 32}) {
    const Model model = network(channels);
    const auto backend = on_cpu(model);
    for (const auto& [width, height, count] : {std::array{9, 9, 3}, {2, 2, 1}, {7, 4, 5}}) {
      EXPECT_LT(error_on(*backend, model, width, height, count), kFp32Tolerance)
          << channels << " channels on " << width << "x" << height;
    }
  }
}

TEST(TorchBackend, RunsMoreThan32Planes) {
  for (const int planes : {33, 70}) {
    const Model model = network_with_planes(planes);
    EXPECT_LT(error_on(*on_cpu(model), model, 5, 4, 3), kFp32Tolerance) << planes;
  }
}

TEST(TorchBackend, LeavesSharedValuesIntact) {
  ModelBuilder net(1);
  const int planes = net.planes(32);
  const int globals = net.globals(32);
  const int conv = net.conv("conv", net.broadcast("biased", planes, globals), 32, 3);
  const int relu = net.relu("relu", conv);
  const int norm = net.norm("unfoldable", net.add("doubled", relu, relu));
  const int early = net.conv("early", planes, 32, 1);
  const int late = net.conv("late", norm, 32, 3);
  const int sum = net.add("sum", early, late);
  net.output("conv", conv);
  net.output("sum", sum);
  net.output("after relu", net.add("after relu", net.relu("sum.relu", sum), planes));
  net.output("vector",
             net.add("vector", globals, net.linear("linear", net.pool("pool", late), 32)));
  const Model model = with_random_tensors(net.model(), 2);
  EXPECT_LT(error_on(*on_cpu(model), model, 5, 3, 2), kFp32Tolerance);
}

TEST(TorchBackend, HalfPrecisionsAreCloseButNotExact) {
  const Model model = network(13);
  const double bf16 = error_on(*on_cpu(model, Precision::bf16), model, 7, 5, 3);
  const double fp16 = error_on(*on_cpu(model, Precision::fp16), model, 7, 5, 3);
  EXPECT_LT(bf16, 5e-2);
  EXPECT_LT(fp16, 5e-3);
  EXPECT_GT(bf16, fp16);
  EXPECT_GT(fp16, kFp32Tolerance);
}

TEST(TorchBackend, ServesManyThreadsAtOnce) {
  const Model model = network(8);
  const auto backend = on_cpu(model);
  std::vector<std::jthread> threads;
  for (int size = 3; size < 7; ++size) {
    threads.emplace_back([&, size] {
      for (int count = 1; count < 5; ++count) {
        EXPECT_LT(error_on(*backend, model, size, size, count), kFp32Tolerance);
      }
    });
  }
}

TEST(TorchBackend, AnEmptyBatchHasEmptyOutputs) {
  const Model model = network(8);
  EXPECT_EQ(error_on(*on_cpu(model), model, 9, 9, 0), 0);
}

TEST(TorchBackend, RejectsRowsThatDoNotFitTheirCount) {
  const Model model = network(8);
  Inference inference{random_rows(model, 5, 5, 2, 1), {}};
  inference.input.count = 3;
  EXPECT_THROW(on_cpu(model)->submit(inference), Error);
}

TEST(TorchBackend, TurnsTorchsExceptionsIntoOneLine) {
  Model model = network(8);
  // This adds the 32 planes to 8 channels.
  std::ranges::find(model.nodes, "block1.add", &Node::name)->inputs[1] = 0;
  Inference inference{random_rows(model, 5, 5, 2, 1), {}};
  try {
    on_cpu(model)->submit(inference);
    FAIL() << "a misshapen sum ran";
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with("LibTorch failed: ")) << message;
    EXPECT_EQ(message.find('\n'), std::string::npos) << message;
  }
}

TEST(TorchBackend, RejectsWhatItCannotRun) {
  const Model model = network(8);
  const TorchInference& torch = torch_inference();
  EXPECT_THROW(on_cpu(model, Precision::int16), UsageError);
  for (const char* device : {"", "tpu", "cuda:", "cuda:-1", "cuda:0x"}) {
    EXPECT_THROW(torch.make_device(device), UsageError) << device;
  }
  const std::string absent = "cuda:" + std::to_string(torch.abilities().gpus);
  EXPECT_THROW(torch.make_device(absent), Error);
}

TEST(TorchLibrary, ServesOnlyItsOwnBuild) {
  const auto service = reinterpret_cast<const void* (*)(const char*, const char*)>(
      load_function(executable_path().parent_path() / "libkeima_torch.so", "keima_torch_service"));
  EXPECT_NE(service(build_id(), TorchInference::kServiceName), nullptr);
  EXPECT_EQ(service("another build", TorchInference::kServiceName), nullptr);
  EXPECT_EQ(service(build_id(), "unknown"), nullptr);
}

}  // namespace
}  // namespace keima
