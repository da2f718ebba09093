#pragma once

#include <string_view>

namespace keima {

// The names and widths of Keima's own input features and outputs.
constexpr std::string_view kKeimaFeatures = "keima-2";
constexpr int kKeimaPlanes = 32;
constexpr int kKeimaGlobals = 10;
constexpr std::string_view kKeimaOutputs = "keima-1";

// These features have only the first planes.
constexpr std::string_view kBasicFeatures = "keima-1";
constexpr int kBasicPlanes = 16;

}  // namespace keima
