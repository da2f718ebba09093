#pragma once

#include "app/compare/comparison.h"

namespace keima {

// A page that needs no other file and no script.
std::string comparison_html(const Comparison& comparison);
bool is_comparison_page(const Path& file);

}  // namespace keima
