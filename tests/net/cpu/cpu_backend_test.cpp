#include "net/backend/cpu/cpu_backend.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <thread>

#include "base/error.h"
#include "net/backend/torch_library.h"
#include "net/graph/architecture.h"
#include "tests/net/cpu/cases.h"
#include "tests/net/reference/reference.h"

namespace keima {
namespace {

using Outputs = std::vector<std::vector<float>>;
using Expected = std::vector<std::vector<double>>;

Outputs evaluate(Backend& backend, const InputRows& input) {
  Inference inference = {input, {}};
  backend.submit(inference);
  backend.wait(inference);
  return inference.outputs;
}

template <typename Check>
void for_each_backend(const Model& model, Check check) {
  for (const std::string& target : cpu_vector_targets()) {
    for (const Precision precision : {Precision::int16, Precision::fp32}) {
      SCOPED_TRACE(target + (precision == Precision::int16 ? " int16" : " fp32"));
      check(*make_cpu_backend(model, precision, target), precision, target);
    }
  }
}

double largest_magnitude(const std::vector<double>& values) {
  return std::abs(std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
}

// Each output is judged on its own scale, unless that is small by chance.
void expect_agreement(const Case& test, const Expected& expected) {
  SCOPED_TRACE(test.name);
  for_each_backend(test.model, [&](Backend& backend, Precision precision, const auto&) {
    const double tolerance = precision == Precision::int16 ? 2e-3 : 2e-5;
    const Outputs actual = evaluate(backend, test.input);
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t output = 0; output < expected.size(); ++output) {
      ASSERT_EQ(actual[output].size(), expected[output].size());
      const double limit = tolerance * std::max(largest_magnitude(expected[output]), 1.0);
      for (size_t i = 0; i < expected[output].size(); ++i) {
        ASSERT_NEAR(actual[output][i], expected[output][i], limit) << "output " << output;
      }
    }
  });
}

void expect_agreement_with_reference(const std::vector<Case>& cases) {
  for (const Case& test : cases) expect_agreement(test, reference_outputs(test.model, test.input));
}

InputRows one_row(const InputRows& input, int row) {
  const auto part = [&](const auto& all) {
    const auto size = std::ssize(all) / input.count;
    return std::vector(all.begin() + row * size, all.begin() + (row + 1) * size);
  };
  return {input.width, input.height, 1, part(input.planes), part(input.globals)};
}

Model small_network() { return with_random_tensors(make_residual_network(3, 24, 1), 2); }

TEST(CpuBackend, RunsAnyBoardSize) { expect_agreement_with_reference(board_size_cases()); }
TEST(CpuBackend, RunsAnyChannelCount) { expect_agreement_with_reference(channel_count_cases()); }
TEST(CpuBackend, RunsLargeTiles) { expect_agreement_with_reference(large_tile_cases()); }
TEST(CpuBackend, RunsAttention) { expect_agreement_with_reference(attention_cases()); }
TEST(CpuBackend, RunsAnyGraph) { expect_agreement_with_reference(graph_cases()); }
TEST(CpuBackend, BearsExtremeWeights) { expect_agreement_with_reference(extreme_weight_cases()); }

TEST(CpuBackend, RunsMoreThan32Planes) {
  for (const int planes : {33, 64, 70}) {
    const Model model = network_with_planes(planes);
    // The last two rows are in a second group.
    const int rows = make_cpu_backend(model, Precision::fp32, "auto")->useful_rows(5, 4) + 2;
    expect_agreement_with_reference(
        {{std::to_string(planes), model, random_rows(model, 5, 4, rows, 1)}});
  }
}

#ifdef KEIMA_TORCH
// One test for all the cases, since each test's process would load LibTorch afresh.
TEST(CpuBackend, AgreesWithLibTorch) {
  for (const auto cases : {board_size_cases, channel_count_cases, attention_cases, graph_cases,
                           extreme_weight_cases}) {
    for (const Case& test : cases()) {
      const auto torch = torch_inference().make_backend(test.model, Precision::fp32);
      Expected expected;
      for (const std::vector<float>& output : evaluate(*torch, test.input)) {
        expected.emplace_back(output.begin(), output.end());
      }
      expect_agreement(test, expected);
    }
  }
}
#endif

void expect_the_same_bits_in_any_batch(const Model& model, int size, int count) {
  for_each_backend(model, [&](Backend& backend, const auto&...) {
    const InputRows input = random_rows(model, size, size, count, 1);
    Outputs alone(model.outputs.size());
    for (int row = 0; row < input.count; ++row) {
      const Outputs outputs = evaluate(backend, one_row(input, row));
      for (size_t i = 0; i < outputs.size(); ++i) {
        alone[i].insert(alone[i].end(), outputs[i].begin(), outputs[i].end());
      }
    }
    EXPECT_TRUE(evaluate(backend, input) == alone) << "size " << size;
  });
}

TEST(CpuBackend, GivesARowTheSameBitsInAnyBatch) {
  // Enough rows for several groups, and for every remainder of a register block.
  for (const int size : {2, 7, 9}) expect_the_same_bits_in_any_batch(small_network(), size, 23);
  expect_the_same_bits_in_any_batch(two_convolutions(64), 13, 5);
  expect_the_same_bits_in_any_batch(transformer(48, {4, 2, 16, 8}), 5, 9);
}

TEST(CpuBackend, KeepsNothingFromOneBatchToTheNext) {
  for (const Model& model : {small_network(), transformer(48, {4, 2, 6, 8}),
                             with_random_tensors(make_residual_network(1, 64, 1), 2)}) {
    const InputRows input = random_rows(model, 13, 13, 2, 1);
    InputRows poison = random_rows(model, 15, 15, 3, 2);
    std::ranges::fill(poison.globals, std::numeric_limits<float>::quiet_NaN());
    for_each_backend(model, [&](Backend& backend, const auto&...) {
      const Outputs before = evaluate(backend, input);
      evaluate(backend, poison);
      EXPECT_TRUE(evaluate(backend, input) == before);
    });
  }
}

TEST(CpuBackend, ServesManyThreadsFromItsFirstCall) {
  const Model model = small_network();
  std::vector<InputRows> inputs;
  for (const int size : {4, 6, 7, 9}) inputs.push_back(random_rows(model, size, size, 3, size));
  for_each_backend(model, [&](Backend& shared, Precision precision, const std::string& target) {
    const auto lone = make_cpu_backend(model, precision, target);
    std::vector<Outputs> expected(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) expected[i] = evaluate(*lone, inputs[i]);
    std::vector<std::jthread> threads(4);
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      threads[thread] = std::jthread([&, thread] {
        for (size_t call = thread; call < thread + 20; ++call) {
          const size_t i = call % inputs.size();
          EXPECT_TRUE(evaluate(shared, inputs[i]) == expected[i]);
        }
      });
    }
  });
}

TEST(CpuBackend, LeavesTheCallerItsSubnormals) {
  const Model model = two_convolutions(4);
  evaluate(*make_cpu_backend(model, Precision::int16), random_rows(model, 3, 3, 1, 1));
  const volatile float least = std::numeric_limits<float>::min();
  EXPECT_GT(least / 2, 0);
}

TEST(CpuBackend, TakesAnEmptyBatchAndRefusesAShortOne) {
  const Model model = two_convolutions(4);
  const auto backend = make_cpu_backend(model, Precision::int16);
  EXPECT_EQ(evaluate(*backend, {9, 9, 0, {}, {}}), Outputs(1));
  InputRows input = random_rows(model, 3, 3, 2, 1);
  input.planes.pop_back();
  EXPECT_THROW(evaluate(*backend, input), Error);
}

TEST(CpuBackend, UsesTheTargetAskedFor) {
  const Model model = small_network();
  const InputRows input = random_rows(model, 9, 9, 2, 1);
  const auto outputs = [&](const std::string& target) {
    return evaluate(*make_cpu_backend(model, Precision::fp32, target), input);
  };
  const std::vector<std::string> targets = cpu_vector_targets();
  EXPECT_TRUE(outputs("auto") == outputs(targets.front()));
  if (std::ranges::count(targets, "AVX2") == 0) GTEST_SKIP() << "this CPU has no AVX2";
  // The oldest target has no fused multiply-add, so it rounds otherwise.
  EXPECT_FALSE(outputs("AVX2") == outputs(targets.back()));
}

TEST(CpuBackend, RefusesOtherTargetsAndPrecisions) {
  const Model model = two_convolutions(4);
  EXPECT_THROW(make_cpu_backend(model, Precision::bf16), UsageError);
  try {
    make_cpu_backend(model, Precision::int16, "MMX");
    FAIL() << "no error";
  } catch (const UsageError& error) {
    for (const std::string& target : cpu_vector_targets()) {
      EXPECT_NE(std::string(error.what()).find(target), std::string::npos);
    }
  }
}

}  // namespace
}  // namespace keima
