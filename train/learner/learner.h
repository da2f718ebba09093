#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "net/graph/model.h"
#include "train/data/training_batch.h"

namespace keima {

// A batch on a Learner's device, with its symmetries applied and its planes unpacked.
class StagedBatch {
 public:
  virtual ~StagedBatch() = default;
};

// Means over the rows. `total` is the weighted sum that training lowers.
struct Losses {
  double total = 0;
  PerHead<double> heads = {};  // Zero for a head that the network or the rows lack.
  double accuracy = 0;         // The share of rows whose likeliest move is the target's.
};

enum class Optimiser : uint8_t { muon, adamw, sgd };

// Where a Huber loss turns from a square into a line, in the units of its output.
constexpr double kHuberDelta = 0.5;

struct LearnerSettings {
  Optimiser optimiser = Optimiser::muon;
  double momentum = 0.9;
  double weight_decay = 0.05;
  // The published weights are a moving average over about this many steps. 1 turns that off.
  int average_steps = 16;
  // Otherwise the first steps replace the network's running statistics and its average at once.
  bool is_trained = false;
  PerHead<double> head_weights = default_head_weights();
  double score_delta = kHuberDelta;  // For the heads that are in points.
};

// Training has diverged.
class NotFiniteError : public Error {
 public:
  using Error::Error;
};

// Trains one network. Its calls throw Error, never Torch's exceptions.
class Learner {
 public:
  virtual ~Learner() = default;

  // Unlike the rest, this may be called on another thread, during a step.
  virtual std::unique_ptr<StagedBatch> stage(const TrainingBatch& batch) const = 0;
  // One optimiser step. Gives the losses before it, or throws a NotFiniteError.
  virtual Losses step(const StagedBatch& batch, double learning_rate) = 0;
  Losses step(const TrainingBatch& batch, double rate) { return step(*stage(batch), rate); }
  // The losses of the averaged network, with nothing changed.
  virtual Losses measure(const StagedBatch& batch) = 0;
  Losses measure(const TrainingBatch& batch) { return measure(*stage(batch)); }
  // Takes a trial step that changes nothing, and splits later batches into as many parts as it
  // takes to leave `spare_bytes` of the device's memory free. Throws an OutOfMemoryError if the
  // smallest parts do not fit. A step that runs out of memory later splits further by itself.
  virtual void fit(const TrainingBatch& /*batch*/, int64_t /*spare_bytes*/) {}
  // The parts of a batch take turns on the device, and their gradients are added up.
  virtual int parts() const { return 1; }
  // For how long its device has worked on steps.
  virtual double busy_seconds() const { return 0; }
  // Why it trains in a slower way than it should. Empty if it does not.
  virtual std::string slowdown() const { return ""; }
  // The averaged network, which is the one to play with.
  virtual Model network() const = 0;

  // Everything beyond network() that training needs to go on exactly where it stopped.
  virtual TensorMap state() const = 0;
  // For a learner made from that network(). Moments of another optimiser are ignored.
  virtual void restore(const TensorMap& state) = 0;
};

// What the Torch library offers for training.
class TorchTraining {
 public:
  static constexpr const char* kServiceName = "training";

  virtual ~TorchTraining() = default;

  // `device` is "cpu" or "cuda:N". `threads` is how many cores a step may use.
  virtual std::unique_ptr<Learner> make_learner(const Model& model, const LearnerSettings& settings,
                                                const std::string& device, int threads) const = 0;
};

}  // namespace keima
