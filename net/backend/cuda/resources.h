#pragma once

#include <cstddef>
#include <memory>

#include "net/backend/cuda/driver.h"
#include "net/backend/cuda/kernels/program.h"

// Owners of what the driver hands out.
namespace keima::cuda {

// A card's primary context, which LibTorch shares. It must outlive all that is made in it.
class Context {
 public:
  explicit Context(int number);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  int attribute(int which) const { return device_attribute(device_, which); }

  // Makes it this thread's context for a while. The thread may be the learner's, on another card.
  class Guard {
   public:
    explicit Guard(const Context& context);
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard();
  };

 private:
  int device_;
  Handle handle_ = nullptr;
};

struct Release {
  const Context* context = nullptr;
  void (*release)(void*) = nullptr;

  void operator()(void* handle) const;
};
using Resource = std::unique_ptr<void, Release>;

// These need the context to be current.
Resource make_stream(const Context& context);
Resource make_event(const Context& context, unsigned flags);
Resource make_module(const Context& context, const void* image);

// Memory on the card, or pinned memory on the host. It only grows, since freeing either kind waits
// for the card.
class Buffer {
 public:
  enum class Place : uint8_t { card, host };

  Buffer(const Context& context, Place place) : context_(&context), place_(place) {}

  // Growing loses the contents.
  void reserve(size_t bytes);
  size_t capacity() const { return capacity_; }
  Memory data() const { return static_cast<Memory>(memory_.get()); }
  Address address() const { return reinterpret_cast<Address>(memory_.get()); }

 private:
  const Context* context_;
  Place place_;
  Resource memory_;
  size_t capacity_ = 0;
};

}  // namespace keima::cuda
