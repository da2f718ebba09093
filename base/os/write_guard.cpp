#include "base/os/write_guard.h"

#include <mutex>
#include <set>

namespace keima {
namespace {

struct LiveGuards {
  std::mutex mutex;
  std::set<const WriteGuard*> guards;
};

LiveGuards& live_guards() {
  static LiveGuards live;
  return live;
}

}  // namespace

WriteGuard::WriteGuard(const Path& folder, std::function<void()> check)
    : prefix_((folder / "").string()), check_(std::move(check)) {
  const std::scoped_lock lock(live_guards().mutex);
  live_guards().guards.insert(this);
}

WriteGuard::~WriteGuard() {
  const std::scoped_lock lock(live_guards().mutex);
  live_guards().guards.erase(this);
}

void WriteGuard::ask_all(const Path& file) {
  const std::scoped_lock lock(live_guards().mutex);
  for (const WriteGuard* guard : live_guards().guards) {
    if (file.string().starts_with(guard->prefix_)) guard->check_();
  }
}

}  // namespace keima
