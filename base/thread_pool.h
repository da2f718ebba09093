#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace keima {

// Threads that stay, for work that comes in pieces too short to start threads for. They sleep
// within a fraction of a millisecond of the last piece.
class ThreadPool {
 public:
  explicit ThreadPool(int size);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { join(); }

  int size() const { return static_cast<int>(failures_.size()); }
  // Runs `work` once for each worker, the caller being worker 0. Once all have finished, it throws
  // what the first to fail did.
  void run(const std::function<void(int worker)>& work);
  // Calls `work` for each index below `count`, on whichever worker is free.
  void share(size_t count, const std::function<void(size_t index)>& work);

 private:
  void serve(int worker);
  void attempt(int worker);
  void join();

  const std::function<void(int)>* work_ = nullptr;  // Null tells the others to leave.
  std::atomic<int> round_ = 0;
  std::atomic<int> busy_ = 0;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::jthread> others_;
};

}  // namespace keima
