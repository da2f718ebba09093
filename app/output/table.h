#pragma once

#include <string>
#include <vector>

namespace keima {

// Rows of cells. The first row has the titles.
using TextTable = std::vector<std::vector<std::string>>;

// The first column is aligned to the left, and the others to the right. An empty line follows.
void print_table(const TextTable& table);

}  // namespace keima
