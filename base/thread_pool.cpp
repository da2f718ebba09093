#include "base/thread_pool.h"

#include "base/stopwatch.h"

namespace keima {
namespace {

// A few times what it costs to wake a thread.
constexpr double kPatienceSeconds = 200e-6;

template <typename Condition>
void wait_until(const std::atomic<int>& number, const Condition& is_met) {
  const Stopwatch clock;
  for (int seen = number; !is_met(seen); seen = number) {
    if (clock.seconds() < kPatienceSeconds) {
      std::this_thread::yield();
    } else {
      number.wait(seen);
    }
  }
}

}  // namespace

ThreadPool::ThreadPool(int size) : failures_(size) {
  try {
    for (int worker = 1; worker < size; ++worker)
      others_.emplace_back(&ThreadPool::serve, this, worker);
  } catch (...) {
    join();
    throw;
  }
}

void ThreadPool::run(const std::function<void(int)>& work) {
  work_ = &work;
  busy_ = size() - 1;
  round_ ^= 1;
  round_.notify_all();
  attempt(0);
  wait_until(busy_, [](int busy) { return busy == 0; });
  for (const std::exception_ptr& failure : failures_) {
    if (failure) std::rethrow_exception(failure);
  }
}

void ThreadPool::share(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  run([&](int /*worker*/) {
    for (size_t index = next++; index < count; index = next++) work(index);
  });
}

void ThreadPool::serve(int worker) {
  for (int last = 0;; last ^= 1) {
    wait_until(round_, [&](int round) { return round != last; });
    if (work_ == nullptr) return;
    attempt(worker);
    if (--busy_ == 0) busy_.notify_all();
  }
}

void ThreadPool::attempt(int worker) {
  failures_[worker] = nullptr;
  try {
    (*work_)(worker);
  } catch (...) {
    failures_[worker] = std::current_exception();
  }
}

void ThreadPool::join() {
  work_ = nullptr;
  round_ ^= 1;
  round_.notify_all();
  others_.clear();
}

}  // namespace keima
