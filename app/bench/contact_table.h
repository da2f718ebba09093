#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "net/contact/trial.h"

namespace keima {

// What first contact has found on one device, for people and for programs.
struct ContactTable {
  std::string device;
  std::vector<Trial> trials;
  int max_batch = 0;  // As in EngineOptions.

  // A heading, and a line for each candidate. A star marks the choice on each board.
  std::vector<std::string> lines() const;
  nlohmann::ordered_json json() const;

 private:
  bool is_chosen(const Trial& trial, size_t size) const;
};

}  // namespace keima
