#pragma once

#include <string>
#include <string_view>
#include <vector>

// SGF's syntax, with no meaning given to any property.
namespace keima {

struct SgfProperty {
  std::string name;
  std::vector<std::string> values;  // In UTF-8, with escapes undone. Never empty.
  int line = 0;
};

using SgfNode = std::vector<SgfProperty>;

// The main line of each game in a file. Text around the games is skipped. Throws "line N: …".
std::vector<std::vector<SgfNode>> parse_main_lines(std::string_view bytes);

}  // namespace keima
