#pragma once

#include <functional>
#include <map>
#include <string>

namespace keima::emulator {

// Copies a launch's arguments, and gives what each thread runs.
using EntryPoint = std::function<std::function<void()>(void** arguments)>;

const std::map<std::string, EntryPoint>& entry_points();

}  // namespace keima::emulator
