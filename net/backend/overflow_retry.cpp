#include "net/backend/overflow_retry.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace keima {
namespace {

// It never stops early, so that the compiler can vectorise it.
bool all_finite(std::span<const float> values) {
  int faults = 0;
  for (const float value : values) faults |= static_cast<int>(!std::isfinite(value));
  return faults == 0;
}

template <typename Values>
auto row_of(Values& values, size_t row, size_t rows) {
  const size_t size = values.size() / rows;
  return std::span(values).subspan(row * size, size);
}

std::vector<int> overflowed_rows(const Inference& inference) {
  std::vector<int> rows;
  if (std::ranges::all_of(inference.outputs, all_finite)) return rows;
  for (int row = 0; row < inference.input.count; ++row) {
    const auto is_finite = [&](const std::vector<float>& output) {
      return all_finite(row_of(output, row, inference.input.count));
    };
    if (!std::ranges::all_of(inference.outputs, is_finite)) rows.push_back(row);
  }
  return rows;
}

InputRows select_rows(const InputRows& input, const std::vector<int>& rows) {
  InputRows chosen{input.width, input.height, static_cast<int>(rows.size()), {}, {}};
  for (const int row : rows) {
    std::ranges::copy(row_of(input.planes, row, input.count), std::back_inserter(chosen.planes));
    std::ranges::copy(row_of(input.globals, row, input.count), std::back_inserter(chosen.globals));
  }
  return chosen;
}

class RetryingBackend final : public Backend {
 public:
  RetryingBackend(std::unique_ptr<Backend> fast, Model model, BackendMaker make_safe)
      : fast_(std::move(fast)), model_(std::move(model)), make_safe_(std::move(make_safe)) {}

  int useful_rows(int width, int height) const override {
    return fast_->useful_rows(width, height);
  }

  bool is_gpu() const override { return fast_->is_gpu(); }

  void submit(Inference& inference) override { fast_->submit(inference); }

  void wait(Inference& inference) override {
    fast_->wait(inference);
    const std::vector<int> rows = overflowed_rows(inference);
    if (rows.empty()) return;
    Inference again{select_rows(inference.input, rows), {}, inference.wanted};
    Backend& backend = safe();
    backend.submit(again);
    backend.wait(again);
    for (size_t i = 0; i < inference.outputs.size(); ++i) {
      if (!contains(inference.wanted, i)) continue;
      for (size_t row = 0; row < rows.size(); ++row) {
        std::ranges::copy(row_of(again.outputs[i], row, rows.size()),
                          row_of(inference.outputs[i], rows[row], inference.input.count).begin());
      }
    }
  }

 private:
  Backend& safe() {
    const std::scoped_lock lock(mutex_);
    if (!safe_) {
      spdlog::warn("the network overflowed on a position, so such positions are evaluated in fp32");
      safe_ = make_safe_(model_);
      model_ = {};
    }
    return *safe_;
  }

  std::unique_ptr<Backend> fast_;
  std::mutex mutex_;
  Model model_;
  BackendMaker make_safe_;
  std::unique_ptr<Backend> safe_;
};

}  // namespace

std::unique_ptr<Backend> with_overflow_retry(std::unique_ptr<Backend> fast, Model model,
                                             BackendMaker make_safe) {
  return std::make_unique<RetryingBackend>(std::move(fast), std::move(model), std::move(make_safe));
}

}  // namespace keima
