#pragma once

#include <string>

#include "net/graph/architecture.h"
#include "net/graph/model_builder.h"

// The parts of a trunk. Each function adds nodes, and returns the last.
namespace keima {

// The prefix of a block's nodes. Blocks count from 1, and each has a node NAME.add.
inline std::string block_name(int number) { return "block" + std::to_string(number); }

int norm_relu(ModelBuilder& net, const std::string& name, int input);
int add_block(ModelBuilder& net, Architecture architecture, int number, int input);

}  // namespace keima
