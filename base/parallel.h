#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace keima {

// Runs `work` for each index on a thread of its own, index 0 on the caller's. When one throws,
// `failed` turns true so that the others can stop, and the exception reaches the caller.
inline void run_parallel(
    int threads, const std::function<void(int index, const std::atomic<bool>& failed)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto guarded = [&](int index) {
    try {
      work(index, failed);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (int index = 1; index < threads; ++index) others.emplace_back(guarded, index);
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace keima
