#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/backend/registry.h"

// The ways to run a network on a card, what became of trying each, and which is the best.
namespace keima {

struct Candidate {
  std::string backend;
  Precision precision = Precision::fp32;
  bool fuse = true;
  bool graphs = false;

  // Such as "torch fp16 fused with graphs".
  std::string name() const;
  DeviceSettings settings(int max_batch) const { return {precision, max_batch, graphs, fuse}; }

  auto operator<=>(const Candidate&) const = default;
};

// All that the back ends offer, with the most promising first.
std::vector<Candidate> candidates_on(DeviceKind kind);

// The sides of the boards on which candidates are timed.
constexpr std::array kTimedSizes = {9, 13, 19};
constexpr int kLargestTimedBatch = 2048;
template <typename Value>
using ForEachTimedSize = std::array<Value, kTimedSizes.size()>;

// The index of the timed size whose choice serves this board: the smallest with as many points.
size_t timed_size_for(int width, int height);

enum class Verdict : uint8_t {
  passed,
  wrong,
  unsuited,  // It lacks one of the network's layers or hides an overflow, or this build lacks it.
  untried,   // The deadline came first.
  // These five may be due to something that passes, such as another job on the card.
  unavailable,  // Its back end did not start.
  crashed,
  hung,
  out_of_memory,
  failed,  // It gave any other error.
};

// In the order of Verdict.
constexpr std::array<std::string_view, 9> kVerdictNames = {"passed",  "wrong",         "unsuited",
                                                           "untried", "unavailable",   "crashed",
                                                           "hung",    "out of memory", "failed"};

struct BatchSpeed {
  int rows = 0;
  double evals_per_second = 0;
};

struct Trial {
  Candidate candidate;
  Verdict verdict = Verdict::untried;
  // For one that passed, this is empty unless a larger batch ran out of memory.
  std::string reason = {};
  double error = 0;  // Its largest, as a share of the size of a typical output.
  double error_limit = 0;
  // One that passed has at least one speed on each board. Smaller batches come first.
  ForEachTimedSize<std::vector<BatchSpeed>> speeds = {};
  int troubles = 0;        // How many tries in a row have met trouble.
  int64_t retry_time = 0;  // After trouble, the Unix time from which it is tried again.

  bool passed() const { return verdict == Verdict::passed; }
  bool met_trouble() const { return passed() ? !reason.empty() : verdict >= Verdict::unavailable; }
  // The verdict with its reason.
  std::string outcome() const;
  // The smallest batch that comes near its best speed on that timed size. It must have passed. A
  // `max_batch` other than 0 is the batch, and larger ones do not count.
  BatchSpeed best_speed(size_t size, int max_batch) const;
};

struct Choice {
  Candidate candidate;
  int max_batch = 0;

  // Such as "cuda fp16 fused, in batches of up to 512".
  std::string name() const;
};

// The fastest that passed, on that timed size. Among near equals, the quickest at a small batch.
std::optional<Choice> choose_fastest(std::span<const Trial> trials, size_t size, int max_batch);

}  // namespace keima
