#pragma once

#include <csetjmp>
#include <functional>
#include <memory>

namespace keima::emulator {

// A function with a stack of its own, which runs only between `resume` and its next `suspend`.
class Fibre {
 public:
  // Abandons whatever it was running. The function must not throw.
  void reset(const std::function<void()>& function);
  void resume();
  void suspend();
  bool is_finished() const { return is_finished_; }

 private:
  static constexpr size_t kStackBytes = 64 << 10;

  static void enter();

  std::unique_ptr<char[]> stack_ = std::make_unique_for_overwrite<char[]>(kStackBytes);
  const std::function<void()>* function_ = nullptr;
  std::jmp_buf inside_{};
  std::jmp_buf outside_{};
  bool is_started_ = false;
  bool is_finished_ = false;
};

}  // namespace keima::emulator
