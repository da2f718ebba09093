#include "net/size_warning.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "net/training_origin.h"

namespace keima {

SizeWarning::SizeWarning(const Model& model) {
  if (const std::optional<TrainingOrigin> origin = origin_of(model))
    trained_ = {origin->size, origin->size};
}

void SizeWarning::check(Shape shape) {
  if (!trained_ || suits(shape)) return;
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(warned_, shape) > 0) return;
  warned_.push_back(shape);
  spdlog::warn("this network was trained on {}x{}, so it will be weaker on {}x{}", trained_->width,
               trained_->height, shape.width, shape.height);
}

}  // namespace keima
