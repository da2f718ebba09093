#pragma once

#include <mutex>
#include <shared_mutex>

// While Torch captures a CUDA graph, no other thread may give any GPU work. A thread may hold only
// one of these at a time.
namespace keima {

std::shared_lock<std::shared_mutex> lock_for_gpu_work();
std::unique_lock<std::shared_mutex> lock_for_capture();

}  // namespace keima
