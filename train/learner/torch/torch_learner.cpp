#include "train/learner/torch/torch_learner.h"

#include <ATen/ops/zeros.h>
#include <c10/core/DeviceGuard.h>

#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "net/backend/torch/capture_lock.h"
#include "net/backend/torch/graph.h"
#include "net/backend/torch/runtime.h"
#include "train/learner/torch/objective.h"
#include "train/learner/torch/parameters.h"
#include "train/learner/torch/updater.h"

namespace keima {
namespace {

// KEIMA_BF16=0 or 1 overrides the choice, so that either path can be tested on any machine.
at::ScalarType spatial_type(at::Device device) {
  const char* forced = std::getenv("KEIMA_BF16");
  if (forced == nullptr || *forced == '\0')
    return has_native_bf16(device) ? at::kBFloat16 : at::kFloat;
  const std::string_view choice = forced;
  if (choice != "0" && choice != "1")
    throw UsageError("KEIMA_BF16 must be 0 or 1, not '{}'", choice);
  return choice == "1" ? at::kBFloat16 : at::kFloat;
}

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
        weights_(layout_.read(model.tensors, "", layout_.size(), device)),
        averaged_(weights_.clone()),
        gradients_(at::zeros({layout_.trainable_end()}, device)),
        training_graph_(graph_over(weights_, /*trains=*/true)),
        averaged_graph_(graph_over(averaged_, /*trains=*/false)) {}

  // Every thread has a GPU's default stream, so a step comes after the staging of its batch.
  std::unique_ptr<StagedBatch> stage(const TrainingBatch& batch) const override {
    return run([&] {
      return std::make_unique<DeviceBatch>(stage_batch(batch, training_graph_, device_));
    });
  }

  Losses step(const StagedBatch& batch, double learning_rate) override {
    require_learning_rate(learning_rate);
    return run([&] {
      const Losses losses = differentiate_or_undo(batch);
      updater_.update(weights_.slice(0, 0, layout_.trainable_end()), gradients_, learning_rate);
      averaged_.lerp_(weights_, averaging_rate(average_steps_, steps_.value()));
      flush_to_zero(weights_);
      flush_to_zero(averaged_);
      steps_.advance();
      return losses;
    });
  }

  Losses measure(const StagedBatch& batch) override {
    return run([&] { return losses_of(averaged_graph_, batch, 0).values(); });
  }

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
  Graph graph_over(const at::Tensor& buffer, bool trains) const {
    const auto source = [&](const Node& /*node*/, const std::string& name) {
      // To autograd this is a tensor of its own, and no view of the buffer.
      at::Tensor tensor = layout_.view(buffer, name).variable_data();
      if (trains && layout_.is_trainable(name)) {
        tensor.requires_grad_().mutable_grad() = layout_.view(gradients_, name);
      }
      return tensor;
    };
    return {model_, source, device_, spatial_type(device_)};
  }

  LossTensors losses_of(const Graph& graph, const StagedBatch& staged,
                        double statistics_rate) const {
    const auto& batch = static_cast<const DeviceBatch&>(staged);
    return objective_(graph.run(batch.input, statistics_rate), batch);
  }

  at::Tensor running_statistics() const { return weights_.slice(0, layout_.trainable_end()); }

  // Leaves the clipped gradient in gradients_.
  Losses differentiate(const StagedBatch& batch) {
    const LossTensors tensors = losses_of(training_graph_, batch, statistics_rate(steps_.value()));
    gradients_.zero_();
    tensors.total.backward();

    const Losses losses = tensors.values();
    const double norm = gradients_.norm().item<double>();
    const double factor = clipping(losses, norm, running_statistics().sum().item<double>());
    if (factor < 1) gradients_.mul_(factor);
    return losses;
  }

  // The forward pass moves the running statistics before anything is known to be finite.
  Losses differentiate_or_undo(const StagedBatch& batch) {
    const at::Tensor before = running_statistics().clone();
    try {
      return differentiate(batch);
    } catch (...) {
      running_statistics().copy_(before);
      throw;
    }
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
  Graph training_graph_;
  Graph averaged_graph_;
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
          return std::make_unique<TorchLearner>(model, settings, open_device(device), threads);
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
