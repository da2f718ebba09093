#include "net/backend/cuda/resources.h"

#include <bit>

namespace keima::cuda {

Context::Context(int number) : device_(device_numbered(number)) {
  driver().retain_context(&handle_, device_);
}

Context::~Context() { driver().release_context.ignoring_errors(device_); }

// If the push fails, so does the next call, which reports it.
Context::Guard::Guard(const Context& context) {
  driver().push_context.ignoring_errors(context.handle_);
}

Context::Guard::~Guard() {
  Handle popped = nullptr;
  driver().pop_context.ignoring_errors(&popped);
}

void Release::operator()(void* handle) const {
  const Context::Guard current(*context);
  release(handle);
}

Resource make_stream(const Context& context) {
  Handle stream = nullptr;
  driver().create_stream(&stream, kNonBlockingStream);
  return {stream, {&context, [](void* own) { driver().destroy_stream.ignoring_errors(own); }}};
}

Resource make_event(const Context& context, unsigned flags) {
  Handle event = nullptr;
  driver().create_event(&event, flags);
  return {event, {&context, [](void* own) { driver().destroy_event.ignoring_errors(own); }}};
}

Resource make_module(const Context& context, const void* image) {
  Handle module = nullptr;
  driver().load_module(&module, image);
  return {module, {&context, [](void* own) { driver().unload_module.ignoring_errors(own); }}};
}

void Buffer::reserve(size_t bytes) {
  if (bytes <= capacity_) return;
  memory_.reset();
  capacity_ = 0;
  if (place_ == Place::host) {
    void* memory = nullptr;
    driver().allocate_pinned(&memory, bytes);
    memory_ = {memory, {context_, [](void* own) { driver().free_pinned.ignoring_errors(own); }}};
  } else {
    Address address = 0;
    driver().allocate(&address, bytes);
    const auto free = [](void* own) { driver().free.ignoring_errors(std::bit_cast<Address>(own)); };
    memory_ = {std::bit_cast<void*>(address), {context_, free}};
  }
  capacity_ = bytes;
}

}  // namespace keima::cuda
