#pragma once

#include "net/backend/cuda/resources.h"
#include "net/backend/cuda/schedule.h"

namespace keima::cuda {

// The compiled kernels, loaded on one card. Its calls need the context to be current.
class Module {
 public:
  // Throws an Error if the card or its driver cannot run them.
  explicit Module(const Context& context);

  const CardLimits& limits() const { return limits_; }
  // `batch` is the schedule's, with its addresses filled in.
  void launch(const Schedule& schedule, Batch batch, Handle stream) const;
  // The arguments are those of keima_self_test.
  void launch_self_test(Memory tiles, Memory results, Handle stream) const;
  // For a kernel with one argument, on the default stream.
  void launch_named(const char* kernel, Launch launch, void* argument) const;

 private:
  Handle function(const char* name) const;

  CardLimits limits_;
  Resource module_;
  Handle network_;
  Handle convolution_;
  Handle small_step_;
};

}  // namespace keima::cuda
