#include "net/contact/gpu_backend.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "net/contact/queues.h"

namespace keima {
namespace {

// Each generation of a run would otherwise say the same, and `bench` would speak of each batch size
// that it tries. `kind` tells networks of different sizes apart.
void log_choice(const std::string& device, const Choice& choice, const InputRows& input,
                int64_t kind) {
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::string place = fmt::format("On {}x{}, {}", input.width, input.height, device);
  std::unique_lock lock(mutex);
  if (!said.insert(fmt::format("{} {}", place, kind)).second) return;
  lock.unlock();
  spdlog::info("{} runs {}", place, choice.name());
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Model& model, const std::vector<DevicePlan>& plans)
      : output_count_(model.outputs.size()), parameters_(model.parameter_count()) {
    for (const auto& [device, choices] : plans) {
      for (size_t size = 0; size < choices.size(); ++size) {
        Copy& copy = copies_[{device, choices[size].candidate}];
        copy.max_batch = std::max(copy.max_batch, choices[size].max_batch);
        boards_[size].routes.push_back({device, choices[size], &copy});
      }
    }
    // A back end that only some boards need may never have to start. The others are loaded now, by
    // the thread that read the network, so that self-play does not wait.
    for (auto& [place, copy] : copies_) {
      const std::string& backend = place.candidate.backend;
      const auto shares_backend = [&](const auto& other) {
        return other.first.device != place.device || other.first.candidate.backend == backend;
      };
      if (is_queue_open(backend, place.device) || std::ranges::all_of(copies_, shares_backend)) {
        load(model, place, copy);
      } else if (!model_) {
        model_ = model;
      }
    }
  }

  int useful_rows(int width, int height) const override {
    int rows = 0;
    for (const Route& route : boards_[timed_size_for(width, height)].routes)
      rows = std::max(rows, route.choice.max_batch);
    return rows;
  }

  bool is_gpu() const override { return true; }

  void submit(Inference& inference) override {
    inference.outputs.resize(output_count_);
    if (inference.input.count == 0) return inference.outputs.assign(output_count_, {});
    Board& board = boards_[timed_size_for(inference.input.width, inference.input.height)];
    if (!board.is_ready) make_ready(board, inference.input);
    // Devices with equally little to do take turns, which is how a warm-up reaches them all.
    const size_t count = board.routes.size();
    const size_t turn = count > 1 ? turn_++ : 0;
    const Route* best = &board.routes[turn % count];
    for (const Route& route : board.routes) {
      if (route.copy->queue->unfinished_rows() < best->copy->queue->unfinished_rows())
        best = &route;
    }
    inference.pending =
        best->copy->queue->submit(*best->copy->network, inference, best->choice.max_batch);
  }

  void wait(Inference& inference) override {
    if (inference.pending.valid()) inference.pending.get();
  }

 private:
  struct DeviceAndCandidate {
    std::string device;
    Candidate candidate;

    auto operator<=>(const DeviceAndCandidate&) const = default;
  };
  // The weights on one device, which all boards with the same candidate share.
  struct Copy {
    int max_batch = 0;
    DeviceQueue* queue = nullptr;
    std::unique_ptr<DeviceNetwork> network;
  };
  struct Route {
    std::string device;
    Choice choice;
    Copy* copy;
  };
  struct Board {
    std::vector<Route> routes;  // One for each device.
    std::atomic<bool> is_ready = false;
  };

  static void load(const Model& model, const DeviceAndCandidate& place, Copy& copy) {
    const auto& [device, candidate] = place;
    copy.queue = &open_queue(candidate.backend, device);
    copy.network = copy.queue->load(model, candidate.settings(copy.max_batch));
  }

  void make_ready(Board& board, const InputRows& input) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [device, choice, copy] : board.routes) {
      if (!copy->network && model_) load(*model_, {device, choice.candidate}, *copy);
      log_choice(device, choice, input, parameters_);
    }
    if (std::ranges::all_of(copies_, [](const auto& each) { return !!each.second.network; }))
      model_.reset();
    board.is_ready = true;
  }

  size_t output_count_;
  int64_t parameters_;
  std::map<DeviceAndCandidate, Copy> copies_;
  ForEachTimedSize<Board> boards_;
  std::atomic<size_t> turn_ = 0;
  std::mutex mutex_;
  std::optional<Model> model_;  // It is kept while a copy has yet to be loaded.
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Model& model,
                                          const std::vector<DevicePlan>& plans) {
  return std::make_unique<GpuBackend>(model, plans);
}

}  // namespace keima
