#include "train/learner/cpu/cpu_learner.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>
#include <utility>

#include "net/backend/cpu/subnormals.h"
#include "train/learner/cpu/differentiator.h"
#include "train/learner/cpu/updater.h"

namespace keima {
namespace cpu {
namespace {

using Which = Parameters::Which;

size_t widest_filter(const Parameters& parameters) {
  size_t channels = 0;
  for (const Parameter& parameter : parameters.all()) {
    if (parameter.taps > 1) channels = std::max({channels, parameter.inputs, parameter.outputs});
  }
  return channels;
}

// Exact at a rate of 1.
void move_towards(float* values, const float* goals, size_t count, double rate) {
  const auto kept = static_cast<float>(1 - rate);
  for (size_t i = 0; i < count; ++i) values[i] = goals[i] + kept * (values[i] - goals[i]);
}

template <typename Work>
auto naming_the_remedy(const char* setting, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError("the machine is out of memory; lower {}", setting);
  }
}

class CpuLearner final : public Learner {
 public:
  CpuLearner(Model model, const LearnerSettings& settings, int threads, const VectorTarget& target)
      : model_(std::move(model)),
        average_steps_(settings.average_steps),
        parameters_(model_),
        pool_(threads),
        differentiator_(model_, parameters_, settings, target, pool_),
        updater_(parameters_, settings, gradient_kernels(target)),
        steps_(settings.is_trained),
        weights_(parameters_.read(model_.tensors, "", Which::all)),
        averaged_(weights_),
        gradients_(parameters_.size()) {}

  std::unique_ptr<StagedBatch> stage(const TrainingBatch& batch) const override {
    return std::make_unique<CpuBatch>(
        cut_into_chunks(batch, model_, widest_filter(parameters_), pool_.size()));
  }

  Losses step(const StagedBatch& staged, double learning_rate) override {
    require_learning_rate(learning_rate);
    const auto& batch = static_cast<const CpuBatch&>(staged);
    const Losses losses = naming_the_remedy("train.batch_size", [&] {
      return differentiator_.differentiate(batch, weights_, gradients_);
    });
    const auto factor = static_cast<float>(checked_clipping(losses));
    updater_.start_step();
    const std::vector<Parameter>& all = parameters_.all();
    pool_.share(all.size(), [&](size_t i) { update(all[i], factor, learning_rate, batch.points); });
    steps_.advance();
    return losses;
  }

  Losses measure(const StagedBatch& batch) override {
    return naming_the_remedy("train.batch_size", [&] {
      return differentiator_.measure(static_cast<const CpuBatch&>(batch), averaged_);
    });
  }

  Model network() const override {
    Model model = model_;
    parameters_.write(averaged_, "", Which::all, model.tensors);
    return model;
  }

  TensorMap state() const override {
    TensorMap state = {{"steps", steps_.tensor()}};
    parameters_.write(weights_, "weights/", Which::all, state);
    updater_.save(state);
    return state;
  }

  void restore(const TensorMap& state) override {
    const StepCount steps = StepCount::read(state, "steps");
    Floats weights = parameters_.read(state, "weights/", Which::all);
    updater_.restore(state);
    weights_ = std::move(weights);
    steps_ = steps;
  }

 private:
  double checked_clipping(const Losses& losses) {
    const std::vector<Parameter>& all = parameters_.all();
    std::vector<double> squares(all.size());
    pool_.share(all.size(), [&](size_t i) {
      const float* first = &gradients_[all[i].offset];
      squares[i] = std::transform_reduce(first, first + all[i].size(), 0.0, std::plus(),
                                         [](double value) { return value * value; });
    });
    double of_gradient = 0;
    double of_statistics = 0;
    for (size_t i = 0; i < all.size(); ++i)
      (all[i].kind == Parameter::Kind::statistic ? of_statistics : of_gradient) += squares[i];
    return clipping(losses, std::sqrt(of_gradient), of_statistics);
  }

  void update(const Parameter& parameter, float factor, double learning_rate, size_t points) {
    [[maybe_unused]] const FlushSubnormals flush;
    const size_t size = parameter.size();
    float* weights = &weights_[parameter.offset];
    float* gradient = &gradients_[parameter.offset];
    if (parameter.kind == Parameter::Kind::statistic) {
      // The running variance is the unbiased one.
      const bool is_biased = parameter.name.ends_with(".variance") && points > 1;
      factor = is_biased ? static_cast<float>(points) / static_cast<float>(points - 1) : 1;
    }
    for (size_t i = 0; i < size; ++i) gradient[i] *= factor;
    if (parameter.kind == Parameter::Kind::statistic) {
      move_towards(weights, gradient, size, statistics_rate(steps_.value()));
    } else {
      updater_.update(parameter, weights_.data(), gradients_.data(), learning_rate);
    }
    float* averaged = &averaged_[parameter.offset];
    move_towards(averaged, weights, size, averaging_rate(average_steps_, steps_.value()));
    flush_to_zero(weights, size, kNegligible);
    flush_to_zero(averaged, size, kNegligible);
  }

  Model model_;
  int average_steps_;
  Parameters parameters_;
  ThreadPool pool_;
  Differentiator differentiator_;
  Updater updater_;
  StepCount steps_;
  Floats weights_;
  Floats averaged_;
  Floats gradients_;
};

}  // namespace
}  // namespace cpu

bool cpu_learner_trains(const Model& model) {
  return std::ranges::all_of(model.nodes, cpu::has_backward_pass);
}

std::unique_ptr<Learner> make_cpu_learner(const Model& model, const LearnerSettings& settings,
                                          int threads, const std::string& vector_target) {
  require_valid(settings, threads);
  if (!cpu_learner_trains(model))
    throw Error("the native learner lacks some of this network's operations");
  return cpu::naming_the_remedy("net.channels", [&] {
    return std::make_unique<cpu::CpuLearner>(model, settings, threads,
                                             cpu::find_target(vector_target));
  });
}

}  // namespace keima
