#include "net/graph/liveness.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace keima {
namespace {

class BufferAllocator {
 public:
  BufferAllocator(std::span<const ValueShape> shapes, BufferReuse reuse)
      : shapes_(shapes), reuse_(reuse), plan_{{}, std::vector<int>(shapes.size(), kNoValue)} {}

  void allocate(int value) {
    std::vector<int>& vacant = vacant_for(value);
    if (vacant.empty()) {
      vacant.push_back(static_cast<int>(plan_.buffers.size()));
      plan_.buffers.push_back(shapes_[value]);
    }
    const auto chosen =
        reuse_ == BufferReuse::any_width ? std::ranges::min_element(vacant) : vacant.end() - 1;
    ValueShape& buffer = plan_.buffers[*chosen];
    buffer.channels = std::max(buffer.channels, shapes_[value].channels);
    plan_.buffer_of[value] = *chosen;
    vacant.erase(chosen);
  }

  void release(int value) { vacant_for(value).push_back(plan_.buffer_of[value]); }

  const BufferPlan& plan() const { return plan_; }

 private:
  std::vector<int>& vacant_for(int value) {
    const auto [channels, spatial] = shapes_[value];
    return vacant_[{reuse_ == BufferReuse::any_width ? 0 : channels, spatial}];
  }

  std::span<const ValueShape> shapes_;
  BufferReuse reuse_;
  BufferPlan plan_;
  std::map<std::pair<size_t, bool>, std::vector<int>> vacant_;  // In the order they were vacated.
};

}  // namespace

std::vector<std::vector<int>> last_uses(std::span<const ValueAccess> steps) {
  std::vector<std::vector<int>> last(steps.size());
  std::set<int> seen;
  for (size_t now = steps.size(); now-- > 0;) {
    for (const std::vector<int>* values : {&steps[now].reads, &steps[now].writes}) {
      for (const int value : *values) {
        if (seen.insert(value).second) last[now].push_back(value);
      }
    }
  }
  return last;
}

BufferPlan plan_buffers(std::span<const ValueAccess> steps, std::span<const ValueShape> shapes,
                        BufferReuse reuse) {
  const std::vector<std::vector<int>> dying = last_uses(steps);
  BufferAllocator allocator(shapes, reuse);
  for (size_t now = 0; now < steps.size(); ++now) {
    const ValueAccess& step = steps[now];
    const auto may_be_overwritten = [&](int value) {
      return step.in_place && std::ranges::count(step.reads, value) > 0;
    };
    for (const int value : dying[now]) {
      if (may_be_overwritten(value)) allocator.release(value);
    }
    for (const int value : step.writes) allocator.allocate(value);
    for (const int value : dying[now]) {
      if (!may_be_overwritten(value)) allocator.release(value);
    }
  }
  return allocator.plan();
}

}  // namespace keima
