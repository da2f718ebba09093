#pragma once

#include <malloc.h>

// For a program that runs for long, and should not keep the memory of its largest task.
namespace keima {

// Otherwise each thread gets an arena that takes 64 MB of address space, and what one thread has
// freed is of no use to the next. Call it before any thread starts.
inline void share_one_heap() { mallopt(M_ARENA_MAX, 1); }

inline void return_free_memory() { malloc_trim(0); }

}  // namespace keima
