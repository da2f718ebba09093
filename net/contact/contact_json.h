#pragma once

#include <nlohmann/json.hpp>

#include "net/contact/trial.h"

// The forms in which trials and networks go to the child process, and into the cache. Reading
// throws if the JSON is not what writing gives.
namespace keima {

void to_json(nlohmann::json& json, const Candidate& candidate);
void from_json(const nlohmann::json& json, Candidate& candidate);
void to_json(nlohmann::json& json, const Trial& trial);
void from_json(const nlohmann::json& json, Trial& trial);

// A network's layers, inputs and outputs, without its weights or its history.
nlohmann::json structure_json(const Model& model);
Model structure_from_json(const nlohmann::json& json);

// A library's message may hold bytes that are not UTF-8.
std::string json_line(const nlohmann::json& json);

}  // namespace keima
