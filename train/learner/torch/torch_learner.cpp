#include "train/learner/torch/torch_learner.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/zeros.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string_view>

#include "base/error.h"
#include "net/backend/torch/capture_lock.h"
#include "net/backend/torch/graph.h"
#include "net/backend/torch/runtime.h"
#include "train/learner/torch/kernel_graph.h"
#include "train/learner/torch/objective.h"
#include "train/learner/torch/parameters.h"
#include "train/learner/torch/streams.h"
#include "train/learner/torch/updater.h"

namespace keima {
namespace {

// An environment variable that overrides a choice, so that either path can be tested and timed.
std::optional<bool> switch_named(const char* name) {
  const char* forced = std::getenv(name);
  if (forced == nullptr || *forced == '\0') return std::nullopt;
  const std::string_view choice = forced;
  if (choice != "0" && choice != "1") throw UsageError("{} must be 0 or 1, not '{}'", name, choice);
  return choice == "1";
}

at::ScalarType spatial_type(at::Device device) {
  return switch_named("KEIMA_BF16").value_or(has_native_bf16(device)) ? at::kBFloat16 : at::kFloat;
}

#ifdef KEIMA_CUDA_KERNELS
// A kernel's illegal access spoils CUDA for the whole process.
bool still_works(at::Device device) {
  try {
    wait_for_stream(device);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}
#endif

class TorchLearner final : public Learner {
 public:
  TorchLearner(const Model& model, const LearnerSettings& settings, at::Device device, int threads)
      : model_(model),
        device_(device),
        threads_(device.is_cpu() ? threads : 1),
        average_steps_(settings.average_steps),
        layout_(model),
        objective_(model, settings),
        updater_(layout_, settings, device),
        steps_(settings.is_trained),
        weights_(layout_.read(model.tensors, "", layout_.size(), device)),
        averaged_(weights_.clone()),
        gradients_(at::zeros({layout_.trainable_end()}, device)),
        saved_statistics_(running_statistics().clone()),
        training_graph_(make_training_graph()),
        averaged_graph_(model, views_of(averaged_, /*trains=*/false), device, spatial_type(device)),
        staging_stream_(staging_stream(device)),
        timer_(device) {
    // Staging reads the graph's tables from its own stream.
    wait_for_stream(device);
  }

  // Steps use the default stream. The two streams need no events between them, because a batch is
  // ready when this returns, and the device has finished with it when a step or a measure returns.
  std::unique_ptr<StagedBatch> stage(const TrainingBatch& batch) const override {
    return run([&] {
      const c10::StreamGuard own_stream(staging_stream_);
      auto staged = std::make_unique<DeviceBatch>(stage_batch(batch, *training_graph_, device_));
      wait_for_stream(device_);
      return staged;
    });
  }

  Losses step(const StagedBatch& staged, double learning_rate) override {
    require_learning_rate(learning_rate);
    const auto& batch = static_cast<const DeviceBatch&>(staged);
    Losses losses;
    Updater::Plan plan;
    attempt_until_it_fits(batch, [&] {
      losses = find_clipped_gradient(batch);
      timer_.time([&] { plan = updater_.plan(gradients_); });
    });
    run([&] { timer_.time([&] { update(plan, learning_rate); }); });
    return losses;
  }

  Losses measure(const StagedBatch& staged) override {
    const auto& batch = static_cast<const DeviceBatch&>(staged);
    Losses losses;
    attempt_until_it_fits(
        batch, [&] { losses = unstack_losses(fetch(mean_losses(batch, /*trains=*/false))); });
    return losses;
  }

  void fit(const TrainingBatch& batch, int64_t spare_bytes) override {
    const std::unique_ptr<StagedBatch> staged = stage(batch);
    const auto& trial = static_cast<const DeviceBatch&>(*staged);
    attempt_until_it_fits(
        trial,
        [&] {
          const at::Tensor spare = weights_.new_empty({spare_bytes}, at::kByte);
          mean_losses(trial, /*trains=*/true);
          updater_.plan(gradients_);
          undo();
        },
        spare_bytes);
    run([&] { release_cached_memory(device_); });
  }

  int parts() const override { return parts_; }
  double busy_seconds() const override { return timer_.seconds(); }
  std::string slowdown() const override { return slowdown_; }

  Model network() const override {
    Model model = model_;
    run([&] { layout_.write(averaged_, "", model.tensors); });
    return model;
  }

  TensorMap state() const override {
    TensorMap state = {{"steps", steps_.tensor()}};
    run([&] {
      layout_.write(weights_, "weights/", state);
      updater_.save(state);
    });
    return state;
  }

  void restore(const TensorMap& state) override {
    run([&] {
      const StepCount steps = StepCount::read(state, "steps");
      const at::Tensor weights = layout_.read(state, "weights/", layout_.size(), device_);
      updater_.restore(state);
      weights_.copy_(weights);
      steps_ = steps;
    });
  }

 private:
  template <typename Work>
  std::invoke_result_t<Work> run(const Work& work) const {
    return translating_errors(
        [&] {
          const auto lock = lock_for_gpu_work();
          const c10::DeviceGuard current(device_);
          use_threads(threads_);
          return work();
        },
        "train.batch_size");
  }

  // The graph casts each convolution's weight to bf16 itself. That is autocast without its cache,
  // which can go stale.
  Graph::TensorSource views_of(const at::Tensor& buffer, bool trains) const {
    return [this, buffer, trains](const Node& /*node*/, const std::string& name) {
      // To autograd this is a tensor of its own, and no view of the buffer.
      at::Tensor tensor = layout_.view(buffer, name).variable_data();
      if (trains && layout_.is_trainable(name)) {
        tensor.requires_grad_().mutable_grad() = layout_.view(gradients_, name);
      }
      return tensor;
    };
  }

  std::unique_ptr<Graph> make_training_graph() {
    const Graph::TensorSource source = views_of(weights_, /*trains=*/true);
#ifdef KEIMA_CUDA_KERNELS
    const std::optional<bool> is_forced = switch_named("KEIMA_TRAINING_KERNELS");
    if (device_.is_cuda() && spatial_type(device_) == at::kBFloat16 && is_forced.value_or(true)) {
      try {
        return translating_errors(
            [&] { return std::make_unique<KernelGraph>(model_, source, device_); }, "net.channels");
      } catch (const Error& error) {
        if (is_forced.has_value() || !still_works(device_)) {
          throw Error(
              "Keima's training kernels failed: {}. KEIMA_TRAINING_KERNELS=0 turns them off",
              error.what());
        }
        slowdown_ =
            fmt::format("the learner is slower without Keima's own kernels: {}", error.what());
      }
    }
#endif
    return std::make_unique<Graph>(model_, source, device_, spatial_type(device_));
  }

  at::Tensor running_statistics() const { return weights_.slice(0, layout_.trainable_end()); }

  // `work` may change only the gradients and the running statistics, which a failure puts back.
  void attempt_until_it_fits(const DeviceBatch& batch, const std::function<void()>& work,
                             int64_t spare_bytes = 0) {
    run([&] { saved_statistics_.copy_(running_statistics()); });
    while (const std::optional<std::string> shortage = attempt(work)) {
      if (parts_ >= most_parts(batch.rows())) refuse(batch, spare_bytes, *shortage);
      parts_ = std::min(2 * parts_, most_parts(batch.rows()));
    }
  }

  // If memory ran out, it gives the error's cause without its advice.
  std::optional<std::string> attempt(const std::function<void()>& work) {
    try {
      run(work);
      return std::nullopt;
    } catch (const OutOfMemoryError& error) {
      run([&] {
        undo();
        release_cached_memory(device_);
      });
      const std::string message = error.what();
      return message.substr(0, message.find(';'));
    } catch (const Error&) {
      run([&] { undo(); });
      throw;
    }
  }

  void undo() {
    running_statistics().copy_(saved_statistics_);
    wait_for_stream(device_);
  }

  [[noreturn]] void refuse(const DeviceBatch& batch, int64_t spare_bytes,
                           const std::string& cause) const {
    const std::string spare =
        spare_bytes > 0 ? fmt::format(", with {} MB left free for games", spare_bytes >> 20) : "";
    throw OutOfMemoryError(
        "{} has too little memory to train on even {} rows of {}x{} at a time{} ({}); stop other "
        "programs that use it, or train a network with fewer net.blocks or net.channels",
        device_.is_cpu() ? "the machine" : "the GPU " + device_.str(),
        split_batch(batch.rows(), parts_).back().rows, batch.input.planes.size(3),
        batch.input.planes.size(2), spare, cause);
  }

  // Gives LossTensors::stacked for the whole batch. With `trains`, it leaves their gradient in
  // gradients_, and moves the running statistics. It does not wait for the device.
  at::Tensor mean_losses(const DeviceBatch& batch, bool trains) {
    const Graph& graph = trains ? *training_graph_ : averaged_graph_;
    const double rate = trains ? statistics_rate(steps_.value()) : 0;
    if (trains) gradients_.zero_();
    at::Tensor mean;
    for (const BatchPart& part : split_batch(batch.rows(), parts_)) {
      const DeviceBatch rows = batch.slice(part.first_row, part.rows);
      const LossTensors losses =
          objective_(graph.run(rows.input, part.statistics_rate(rate)), rows);
      if (trains) losses.total.mul(part.share).backward();
      const at::Tensor weighted = losses.stacked().mul_(part.share);
      mean = mean.defined() ? mean.add_(weighted) : weighted;
    }
    return mean;
  }

  // This is a step's only wait for the device.
  std::vector<float> fetch(const at::Tensor& numbers) {
    const at::Tensor pinned = numbers.to(at::kCPU, at::kFloat, /*non_blocking=*/true);
    wait_for_stream(device_);
    timer_.collect();
    std::vector<float> values;
    download(pinned, values);
    return values;
  }

  Losses find_clipped_gradient(const DeviceBatch& batch) {
    at::Tensor numbers;
    timer_.time([&] {
      const at::Tensor losses = mean_losses(batch, /*trains=*/true);
      numbers = at::cat({losses, gradients_.norm().view(1), running_statistics().sum().view(1)});
    });
    const std::vector<float> values = fetch(numbers);
    const Losses losses = unstack_losses(values);
    const double factor = clipping(losses, values[values.size() - 2], values.back());
    if (factor < 1) gradients_.mul_(factor);
    return losses;
  }

  void update(const Updater::Plan& plan, double learning_rate) {
    updater_.update(weights_.slice(0, 0, layout_.trainable_end()), gradients_, plan, learning_rate);
    averaged_.lerp_(weights_, averaging_rate(average_steps_, steps_.value()));
    flush_to_zero(weights_);
    flush_to_zero(averaged_);
    steps_.advance();
  }

  Model model_;
  at::Device device_;
  int threads_;
  int average_steps_;
  ParameterLayout layout_;
  Objective objective_;
  Updater updater_;
  StepCount steps_;
  at::Tensor weights_;
  at::Tensor averaged_;
  at::Tensor gradients_;
  at::Tensor saved_statistics_;
  std::string slowdown_;
  std::unique_ptr<Graph> training_graph_;
  Graph averaged_graph_;
  c10::Stream staging_stream_;
  StepTimer timer_;
  int parts_ = 1;
};

class TrainingService final : public TorchTraining {
 public:
  std::unique_ptr<Learner> make_learner(const Model& model, const LearnerSettings& settings,
                                        const std::string& device, int threads) const override {
    require_valid(settings, threads);
    return translating_errors(
        [&] {
          const auto lock = lock_for_gpu_work();
          use_threads(threads);
          const at::Device opened = open_device(device);
          const c10::DeviceGuard current(opened);
          return std::make_unique<TorchLearner>(model, settings, opened, threads);
        },
        "net.channels");
  }
};

}  // namespace

const TorchTraining& training_service() {
  static const TrainingService service;
  return service;
}

}  // namespace keima
