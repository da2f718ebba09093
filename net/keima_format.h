#pragma once

#include <string_view>

namespace keima {

// The name and widths of Keima's own input features and outputs.
constexpr std::string_view kKeimaFormat = "keima-1";
constexpr int kKeimaPlanes = 16;
constexpr int kKeimaGlobals = 10;

}  // namespace keima
