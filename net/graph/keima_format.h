#pragma once

#include <string_view>

namespace keima {

// The input features of a new network, unless `net.encoder` names others.
constexpr std::string_view kDefaultEncoder = "keima-2";
constexpr std::string_view kRulesEncoder = "keima-3";
constexpr std::string_view kKeimaOutputs = "keima-1";

}  // namespace keima
