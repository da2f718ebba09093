#include "tests/net/cuda/emulator/fibre.h"

#include <ucontext.h>

namespace keima::emulator {
namespace {

Fibre* starting_fibre = nullptr;

}  // namespace

void Fibre::reset(const std::function<void()>& function) {
  function_ = &function;
  is_started_ = is_finished_ = false;
}

void Fibre::enter() {
  Fibre& self = *starting_fibre;
  (*self.function_)();
  self.is_finished_ = true;
  self.suspend();
}

// Only the start uses a context, since swapping those makes a system call.
void Fibre::resume() {
  if (_setjmp(outside_) != 0) return;
  if (is_started_) _longjmp(inside_, 1);
  is_started_ = true;
  starting_fibre = this;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = stack_.get();
  context.uc_stack.ss_size = kStackBytes;
  makecontext(&context, enter, 0);
  setcontext(&context);
}

void Fibre::suspend() {
  if (_setjmp(inside_) == 0) _longjmp(outside_, 1);
}

}  // namespace keima::emulator
