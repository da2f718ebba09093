#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/options.h"
#include "net/backend/registry.h"
#include "net/eval/evaluator.h"
#include "net/graph/model.h"

namespace keima {

// How this machine runs networks.
struct EngineOptions {
  std::string device = "auto";
  std::string backend = "auto";
  std::string precision = "auto";
  std::string vector_target = "auto";
  int threads = 0;
  int max_batch = 0;
  std::string cuda_graphs = "auto";
  int cache_mb = 32;
  int64_t seed = -1;
  // This is no setting. If it is false, a GPU that is present but unusable is an error even when
  // the device is "auto".
  bool may_fall_back_to_cpu = true;

  void declare(Options& options);
  // A copy with the automatic choices made. On a GPU, those that depend on the network are left to
  // first contact: the back end, the precision, graphs and `max_batch`. Throws if the machine
  // cannot do what is asked.
  EngineOptions resolved() const;
  // These three take resolved options. A stand-in counts as a GPU.
  bool on_gpu() const { return device != "cpu"; }
  std::vector<std::string> devices() const;
  // Under "auto", it is the first that runs on such a device.
  const BackendFactory& factory() const;
};

// These take resolved options.
// For how long each GPU has worked on inference, in this process.
std::vector<double> busy_seconds(const EngineOptions& engine);
// On a GPU, these three make first contact if need be, which can take most of a minute.
std::unique_ptr<Backend> make_backend(const Model& model, const EngineOptions& engine);
// Where that back end's numbers can overflow, this one evaluates such a position again in fp32.
std::unique_ptr<Backend> make_guarded_backend(const Model& model, const EngineOptions& engine);
std::unique_ptr<Evaluator> make_evaluator(const Model& model, const EngineOptions& engine);
std::unique_ptr<Evaluator> make_evaluator(const Model& model, std::unique_ptr<Backend> backend,
                                          const EngineOptions& engine);

}  // namespace keima
