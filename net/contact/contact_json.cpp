#include "net/contact/contact_json.h"

#include <algorithm>

#include "base/error.h"

namespace keima {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments' namespace.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchSpeed, rows, evals_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, name, op, inputs, channels, kernel, bias, heads, epsilon)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Output, name, node)
// NOLINTEND(misc-use-internal-linkage)

void to_json(nlohmann::json& json, const Candidate& candidate) {
  json = {{"backend", candidate.backend},
          {"precision", precision_name(candidate.precision)},
          {"fuse", candidate.fuse},
          {"graphs", candidate.graphs}};
}

void from_json(const nlohmann::json& json, Candidate& candidate) {
  candidate = {json.at("backend"), parse_precision(json.at("precision").get<std::string>()),
               json.at("fuse"), json.at("graphs")};
}

void to_json(nlohmann::json& json, const Trial& trial) {
  json = {{"candidate", trial.candidate},
          {"verdict", kVerdictNames[static_cast<int>(trial.verdict)]},
          {"reason", trial.reason},
          {"error", trial.error},
          {"error_limit", trial.error_limit},
          {"speeds", trial.speeds},
          {"troubles", trial.troubles},
          {"retry_time", trial.retry_time}};
}

void from_json(const nlohmann::json& json, Trial& trial) {
  const auto verdict = std::ranges::find(kVerdictNames, json.at("verdict").get<std::string>());
  if (verdict == kVerdictNames.end()) throw DamageError("a trial has an unknown verdict");
  trial = {json.at("candidate"),   static_cast<Verdict>(verdict - kVerdictNames.begin()),
           json.at("reason"),      json.at("error"),
           json.at("error_limit"), json.at("speeds"),
           json.at("troubles"),    json.at("retry_time")};
  const auto is_possible = [](const BatchSpeed& speed) {
    return speed.rows >= 1 && speed.rows <= kLargestTimedBatch && speed.evals_per_second > 0;
  };
  for (const std::vector<BatchSpeed>& speeds : trial.speeds) {
    if ((trial.passed() && speeds.empty()) || !std::ranges::all_of(speeds, is_possible))
      throw DamageError("a trial has no speed, or an impossible one");
  }
}

nlohmann::json structure_json(const Model& model) {
  return {{"encoder", model.encoder},
          {"decoder", model.decoder},
          {"nodes", model.nodes},
          {"outputs", model.outputs}};
}

Model structure_from_json(const nlohmann::json& json) {
  Model model;
  json.at("encoder").get_to(model.encoder);
  json.at("decoder").get_to(model.decoder);
  json.at("nodes").get_to(model.nodes);
  json.at("outputs").get_to(model.outputs);
  return model;
}

std::string json_line(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace keima
