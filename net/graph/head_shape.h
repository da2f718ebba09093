#pragma once

#include <cstdint>
#include <string>

namespace keima {

enum class HeadLayout : uint8_t {
  moves,   // A number for each point, and then one for the pass. These are two outputs.
  points,  // A number for each point.
  vector,  // `channels` numbers for the whole board.
};

// The outputs that make up one head. The first has the head's name.
struct HeadShape {
  std::string name;
  HeadLayout layout = HeadLayout::vector;
  int channels = 1;

  bool is_spatial() const { return layout != HeadLayout::vector; }
  // The second output of a head over moves.
  std::string pass_output() const { return name == "policy" ? "pass" : name + "_pass"; }

  bool operator==(const HeadShape&) const = default;
};

}  // namespace keima
