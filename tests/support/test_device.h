#pragma once

#include <cstdlib>
#include <string>

namespace keima {

// scripts/gpu-check names a GPU here.
inline std::string device_under_test() {
  const char* name = std::getenv("KEIMA_TEST_DEVICE");
  return name == nullptr ? "cpu" : name;
}

}  // namespace keima
