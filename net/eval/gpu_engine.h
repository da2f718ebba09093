#pragma once

#include <map>
#include <utility>
#include <vector>

#include "net/contact/first_contact.h"
#include "net/contact/gpu_backend.h"
#include "net/eval/engine_options.h"

// What first contact makes of EngineOptions. All of this takes resolved options.
namespace keima {

ContactRequest contact_request(const EngineOptions& engine, const std::string& device);

// A plan for each of the engine's GPUs. If no candidate has passed on one, it throws with the
// reasons, unless the CPU may take over. Then it gives no plan.
std::vector<DevicePlan> plan_gpus(const Model& model, const EngineOptions& engine);
// The same for fp32, but only if that has passed already. It never waits, warns or throws.
std::vector<DevicePlan> known_fp32_plans(const Model& model, const EngineOptions& engine);

// The options with the native back end on the CPU, in that precision or its default.
EngineOptions moved_to_cpu(EngineOptions engine, const std::string& precision = "auto");
// For reports: the options with every "auto" replaced by what evaluates this network on this board.
// Of several GPUs, they describe the first.
EngineOptions chosen_engine(const Model& model, EngineOptions engine, Shape shape);

// The games in one batch of a self-play thread. Each thread has two such batches, so every GPU then
// has two of `max_batch` in flight, and the threads have as many again in hand.
int games_to_fill(const EngineOptions& engine, int max_batch);
// The same for the batch that an evaluator has on that board, or 0 if the device is the CPU.
int games_to_fill(const EngineOptions& engine, const Evaluator& evaluator, Shape shape);

// Runs each size of batch once on each GPU, so that cuDNN's search for algorithms and the recording
// of graphs come before a game's clock starts. It does nothing on a CPU.
class WarmUp {
 public:
  WarmUp() = default;
  explicit WarmUp(const EngineOptions& engine);

  // Whether a size of batch is left on that board.
  bool is_due(const Evaluator& evaluator, Shape shape);
  // Runs the next of them.
  void step(Evaluator& evaluator, Shape shape);
  void finish(Evaluator& evaluator, Shape shape);

 private:
  std::vector<int>& sizes_left(const Evaluator& evaluator, Shape shape);

  size_t gpus_ = 0;
  uint64_t salt_ = 0;
  std::map<std::pair<int, int>, std::vector<int>> sizes_left_;  // By width and height.
};

}  // namespace keima
