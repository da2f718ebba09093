#pragma once

#include <string>
#include <utility>
#include <vector>

#include "net/backend/device.h"

namespace keima {

// This program has three stand-in back ends, "first", "second" and "third", in that order. They run
// the native back end in fp32 and call it int16, which no real stand-in has.
//
// Gives one of them a fault, in this process and in the children that it starts. "" mends it.
void set_fault(const std::string& backend, const std::string& fault);

// The batches that their devices have run in this process, since the last call.
using Launch = std::pair<const Device*, BatchShape>;
std::vector<Launch> take_launches();

}  // namespace keima
