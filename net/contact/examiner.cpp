#include "net/contact/examiner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/stopwatch.h"
#include "net/contact/check_weights.h"

namespace keima {
namespace {

constexpr int kSmallBatch = 8;
constexpr int kLargeBatch = 128;
// No tile of a kernel divides it.
constexpr int kOddBatch = 3;
constexpr double kTimingSeconds = 0.02;
// A batch that takes this long has filled the card, and no hiccup explains the second figure.
constexpr double kFullBatchSeconds = 0.03;
constexpr double kHopelessBatchSeconds = 0.3;
// In a shorter batch the cost of launching may hide what a larger one would gain.
constexpr double kTellingBatchSeconds = 0.002;
constexpr double kLeastGain = 1.03;
constexpr double kOtherSizesSeconds = 0.25;
// A stand-in's speed matters to nobody, so it gets a tenth of these times, and only small batches.
constexpr double kBriefShare = 0.1;
constexpr int kLargestBriefBatch = 32;

class WrongOutput : public Error {
 public:
  using Error::Error;
};

// Rounding errors add up like a random walk over the layers. These limits are three times or more
// what LibTorch shows on a CPU, for networks of 1 to 60 blocks.
double error_limit(const Model& model, Precision precision) {
  const auto layers = std::ranges::count_if(
      model.nodes, [](const Node& node) { return node.op == Op::conv || node.op == Op::linear; });
  const double for_half = precision == Precision::bf16 ? 0.04 : 0.008;
  return (precision == Precision::fp32 ? 0.0005 : for_half) *
         std::sqrt(static_cast<double>(layers));
}

// The square boards that are not always checked, with the more usual ones first.
std::vector<int> other_sizes() {
  std::vector<int> sizes;
  for (const int first : {5, kMinSize}) {
    for (int size = first; size < kMaxSize; size += 2) {
      if (std::ranges::count(kTimedSizes, size) == 0) sizes.push_back(size);
    }
  }
  sizes.push_back(3);
  return sizes;
}

}  // namespace

// The examination of one candidate. Each step throws at the first fault.
class Examiner::Sitting {
 public:
  Sitting(Examiner& examiner, DeviceQueue& queue, Trial& trial)
      : examiner_(examiner),
        queue_(queue),
        trial_(trial),
        time_share_(examiner.is_brief_ ? kBriefShare : 1),
        largest_batch_(examiner.is_brief_ ? kLargestBriefBatch : kLargestTimedBatch) {}

  void run() {
    load_over_earlier_weights();
    for (const int size : kTimedSizes) check({size, size}, kSmallBatch);
    check({kTimedSizes[0], kTimedSizes[0]}, kLargeBatch);
    check({kMaxSize, kMaxSize}, kOddBatch);
    check({6, 11}, kOddBatch);
    // A back end that needs no time to tune itself for a shape gets through them all.
    double seconds = 0;
    for (const int size : other_sizes()) {
      if (seconds < time_share_ * kOtherSizesSeconds) seconds += check({size, size}, kOddBatch);
    }
    for (size_t size = 0; size < kTimedSizes.size(); ++size) time_batches(size);
  }

  // A position that overflows is evaluated again in fp32, but only if its outputs show that. A
  // fused ReLU may turn a NaN into zero, and the outputs are then finite and wrong.
  bool hides_overflow() {
    network_ =
        queue_.load(with_overflow(examiner_.model_), trial_.candidate.settings(kLargestTimedBatch));
    const auto is_finite = [](const std::vector<float>& output) {
      return std::ranges::all_of(output, [](float value) { return std::isfinite(value); });
    };
    for (const int rows : {kSmallBatch, kLargeBatch}) {
      std::vector<CheckedBatch> batches;
      batches.push_back(examiner_.reference_.make_batch({9, 9}, rows, false));
      run_batches(batches, 0);
      if (std::ranges::all_of(batches[0].inference.outputs, is_finite)) return true;
    }
    return false;
  }

 private:
  // A device may keep buffers and graphs from one generation to the next, and copy weights in.
  void load_over_earlier_weights() {
    const DeviceSettings settings = trial_.candidate.settings(kLargestTimedBatch);
    network_ = queue_.load(examiner_.earlier_model_, settings);
    examiner_.on_step_();
    std::vector<CheckedBatch> batches = with_and_without_ownership({9, 9}, kSmallBatch);
    run_batches(batches, 0);
    network_.reset();
    network_ = queue_.load(examiner_.model_, settings);
    examiner_.on_step_();
  }

  std::vector<CheckedBatch> with_and_without_ownership(Shape shape, int rows) {
    std::vector<CheckedBatch> batches;
    for (const bool with_ownership : {true, false})
      batches.push_back(examiner_.reference_.make_batch(shape, rows, with_ownership));
    examiner_.on_step_();
    return batches;
  }

  // Keeps them all in flight for `seconds`, and at least once. Gives the evaluations a second.
  double run_batches(std::vector<CheckedBatch>& batches, double seconds) {
    const int rows = batches.front().inference.input.count;
    const auto submit = [&](Inference& inference) {
      inference.pending = queue_.submit(*network_, inference, rows);
    };
    const Stopwatch clock;
    for (CheckedBatch& batch : batches) submit(batch.inference);
    std::exception_ptr failure;
    size_t finished = 0;
    // Even after a failure, the queue uses the other batches until they have ended.
    for (size_t started = batches.size(); finished < started; ++finished) {
      Inference& inference = batches[finished % batches.size()].inference;
      try {
        inference.pending.get();
      } catch (const Error&) {
        failure = std::current_exception();
      }
      if (failure || clock.seconds() >= seconds) continue;
      submit(inference);
      ++started;
    }
    if (failure) std::rethrow_exception(failure);
    const double elapsed = std::max(clock.seconds(), 1e-6);
    examiner_.on_step_();
    return static_cast<double>(finished) * rows / elapsed;
  }

  void compare(const std::vector<CheckedBatch>& batches) {
    const double limit = trial_.error_limit;
    for (const CheckedBatch& batch : batches) {
      const auto [error, output] = examiner_.reference_.deviation(batch);
      const InputRows& input = batch.inference.input;
      if (std::isfinite(error)) trial_.error = std::max(trial_.error, error);
      if (error <= limit) continue;
      throw WrongOutput("in a batch of {} on {}x{}, its {} is {}", input.count, input.width,
                        input.height, output,
                        std::isfinite(error)
                            ? fmt::format("off by {:.2g}, where the limit is {:.2g}", error, limit)
                            : "missing or not finite");
    }
  }

  // Gives the seconds that the device took.
  double check(Shape shape, int rows) {
    std::vector<CheckedBatch> batches = with_and_without_ownership(shape, rows);
    const double seconds = 2 * rows / run_batches(batches, 0);
    compare(batches);
    return seconds;
  }

  // As in self-play, two batches are in flight and a third is on its way. Their outputs are checked
  // too, since a race may show only at full speed.
  double measure(Shape shape, int rows) {
    std::vector<CheckedBatch> batches;
    for (int count = 0; count <= Device::kSlots; ++count)
      batches.push_back(examiner_.reference_.make_batch(shape, rows, false));
    const double rate = run_batches(batches, time_share_ * kTimingSeconds);
    compare(batches);
    return rate;
  }

  void time_batches(size_t size) {
    const Shape shape{kTimedSizes[size], kTimedSizes[size]};
    std::vector<BatchSpeed>& speeds = trial_.speeds[size];
    speeds.push_back({kSmallBatch, measure(shape, kSmallBatch)});
    const Stopwatch clock;
    // cuDNN's search for each size of batch takes seconds, so LibTorch gets longer steps.
    const bool is_costly = find_backend(trial_.candidate.backend).uses_libtorch;
    while (goes_on(shape, speeds) && clock.seconds() < examiner_.seconds_per_board_) {
      const int rows = speeds.back().rows * (is_costly ? 4 : 2);
      try {
        check(shape, rows);
        speeds.push_back({rows, measure(shape, rows)});
      } catch (const OutOfMemoryError&) {
        trial_.reason =
            fmt::format("a batch of {0} on {1}x{1} ran out of memory", rows, shape.width);
        return;
      }
    }
  }

  // One hiccup must not settle the batch size for good, so a reason to stop is measured twice.
  bool goes_on(Shape shape, std::vector<BatchSpeed>& speeds) {
    auto& [rows, rate] = speeds.back();
    if (rows >= largest_batch_ || rows / rate > kHopelessBatchSeconds) return false;
    if (may_gain_from_more_rows(speeds)) return true;
    rate = std::max(rate, measure(shape, rows));
    return may_gain_from_more_rows(speeds);
  }

  static bool may_gain_from_more_rows(const std::vector<BatchSpeed>& speeds) {
    const BatchSpeed& last = speeds.back();
    const double seconds = last.rows / last.evals_per_second;
    if (seconds > kFullBatchSeconds) return false;
    return speeds.size() == 1 || seconds < kTellingBatchSeconds ||
           last.evals_per_second > kLeastGain * speeds[speeds.size() - 2].evals_per_second;
  }

  Examiner& examiner_;
  DeviceQueue& queue_;
  Trial& trial_;
  double time_share_;
  int largest_batch_;
  std::unique_ptr<DeviceNetwork> network_;
};

Examiner::Examiner(const Model& structure, DeviceKind kind, double seconds_per_board,
                   std::function<void()> on_step)
    : model_(with_check_weights(structure, 1)),
      earlier_model_(with_check_weights(structure, 2)),
      reference_(model_),
      is_brief_(kind == DeviceKind::stand_in),
      seconds_per_board_(seconds_per_board),
      on_step_(std::move(on_step)) {}

Trial Examiner::examine(const Candidate& candidate, DeviceQueue& queue) {
  Trial trial{candidate, Verdict::passed};
  trial.error_limit = error_limit(model_, candidate.precision);
  try {
    Sitting sitting(*this, queue, trial);
    if (candidate.precision == Precision::fp16 && sitting.hides_overflow())
      return {candidate, Verdict::unsuited, "its outputs would not show an overflow"};
    sitting.run();
    return trial;
  } catch (const WrongOutput& error) {
    return {candidate, Verdict::wrong, error.what(), trial.error, trial.error_limit};
  } catch (const OutOfMemoryError& error) {
    return {candidate, Verdict::out_of_memory, error.what()};
  } catch (const Error& error) {
    return {candidate, Verdict::failed, error.what()};
  }
}

}  // namespace keima
