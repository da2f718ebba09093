#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace keima {

// Threads that stay, for work that comes in pieces too short to start threads for. They sleep
// within a fraction of a millisecond of the last piece.
class Team {
 public:
  explicit Team(int size);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() { dismiss(); }

  int size() const { return static_cast<int>(failures_.size()); }
  // Runs `work` once for each member, the caller being member 0. Once all have finished, it throws
  // what the first to fail did.
  void run(const std::function<void(int member)>& work);
  // Calls `work` for each index below `count`, on whichever member is free.
  void share(size_t count, const std::function<void(size_t index)>& work);

 private:
  void serve(int member);
  void attempt(int member);
  void dismiss();

  const std::function<void(int)>* work_ = nullptr;  // Null tells the others to leave.
  std::atomic<int> round_ = 0;
  std::atomic<int> busy_ = 0;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::jthread> others_;
};

}  // namespace keima
