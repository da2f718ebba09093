#include "net/eval/size_warning.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace keima {

SizeWarning::SizeWarning(const Model& model) {
  const std::optional<SelfplayOrigin>& origin = model.metadata.selfplay;
  if (!origin) return;
  smallest_ = main_size_ = largest_ = origin->size;
  for (const int size : origin->other_sizes) {
    smallest_ = std::min(smallest_, size);
    largest_ = std::max(largest_, size);
  }
}

void SizeWarning::check(Shape shape) {
  if (suits(shape)) return;
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(warned_, shape) > 0) return;
  warned_.push_back(shape);
  const std::string upper = largest_ > smallest_ ? fmt::format(" to {0}x{0}", largest_) : "";
  spdlog::warn("this network was trained on {0}x{0}{1}, so it will be weaker on {2}x{3}", smallest_,
               upper, shape.width, shape.height);
}

}  // namespace keima
