#include "net/format/metadata.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "core/move.h"
#include "net/graph/katago_format.h"

namespace keima {
namespace {

void require(bool holds, std::string_view key, std::string_view expected) {
  if (!holds) throw Error("'{}' in its capabilities must be {}", key, expected);
}

bool is_board_size(int64_t size) { return size >= kMinSize && size <= kMaxSize; }

int read_size(const nlohmann::json& value, std::string_view key) {
  require(value.is_number_integer() && is_board_size(value.get<int64_t>()), key,
          fmt::format("a board size from {} to {}", kMinSize, kMaxSize));
  return value;
}

bool read_flag(nlohmann::json& object, const char* key) {
  require(object[key].is_null() || object[key].is_boolean(), key, "true or false");
  return object[key].is_boolean() && object[key].get<bool>();
}

SelfplayOrigin read_selfplay(nlohmann::json& object) {
  require(object.is_object(), "selfplay", "an object or null");
  SelfplayOrigin origin;
  origin.size = read_size(object["size"], "size");
  const nlohmann::json& others = object["other_sizes"];
  require(others.is_null() || others.is_array(), "other_sizes", "a list");
  for (const nlohmann::json& size : others)
    origin.other_sizes.push_back(read_size(size, "other_sizes"));
  require(object["komi"].is_number(), "komi", "a number");
  origin.komi = object["komi"];
  require(object["rules"].is_string(), "rules", "a rule set's name");
  origin.rules = object["rules"].get<std::string>();
  if (const nlohmann::json& sides = object["rectangle"]; !sides.is_null()) {
    require(sides.is_array() && sides.size() == 2, "rectangle", "a width and a height");
    origin.rectangle = {read_size(sides[0], "rectangle"), read_size(sides[1], "rectangle")};
  }
  return origin;
}

// 0.15.0 wrote "self-play on 9x9, cgos rules, komi 7 (also on sizes 7, 19)".
std::optional<SelfplayOrigin> parse_old_summary(const std::string& summary) {
  enum Word : uint8_t { kind = 0, board = 2, rules = 3, komi = 6 };
  const auto size_in = [](const std::string& word) {
    return parse_number<int>(word.substr(0, word.find_first_of("x,)"))).value_or(0);
  };
  const std::vector<std::string> words = split_words(summary);
  if (words.size() <= komi || words[kind] != "self-play") return std::nullopt;
  SelfplayOrigin origin{
      size_in(words[board]), {}, parse_number<double>(words[komi]).value_or(NAN), words[rules]};
  if (!is_board_size(origin.size) || !std::isfinite(origin.komi)) return std::nullopt;
  for (const std::string& word : std::span(words).subspan(komi + 1)) {
    if (is_board_size(size_in(word))) origin.other_sizes.push_back(size_in(word));
  }
  return origin;
}

}  // namespace

std::string metadata_json(const Metadata& metadata) {
  nlohmann::json json = {{"selfplay", nullptr},
                         {"fixed_set", metadata.fixed_set},
                         {"knows_endings", metadata.knows_endings},
                         {"takes_playout_advantage", metadata.takes_playout_advantage}};
  if (const std::optional<SelfplayOrigin>& origin = metadata.selfplay) {
    json["selfplay"] = {{"size", origin->size},
                        {"other_sizes", origin->other_sizes},
                        {"komi", origin->komi},
                        {"rules", origin->rules}};
    if (origin->rectangle) json["selfplay"]["rectangle"] = *origin->rectangle;
  }
  if (!metadata.teachers.empty()) json["teachers"] = metadata.teachers;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Metadata parse_metadata(std::string_view text) {
  nlohmann::json object = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) throw Error("its capabilities are not a JSON object");
  Metadata metadata;
  if (!object["selfplay"].is_null()) metadata.selfplay = read_selfplay(object["selfplay"]);
  metadata.fixed_set = read_flag(object, "fixed_set");
  metadata.knows_endings = read_flag(object, "knows_endings");
  metadata.takes_playout_advantage = read_flag(object, "takes_playout_advantage");
  const nlohmann::json& teachers = object["teachers"];
  require(teachers.is_null() || teachers.is_array(), "teachers", "a list");
  for (const nlohmann::json& name : teachers) {
    require(name.is_string(), "teachers", "a list of names");
    metadata.teachers.push_back(name);
  }
  return metadata;
}

std::string training_summary(const Metadata& metadata, bool is_taught) {
  if (!metadata.selfplay && is_taught)
    return fmt::format("the labels of {}", fmt::join(metadata.teachers, ", "));
  if (!metadata.selfplay) return "a fixed set of games";
  const SelfplayOrigin& origin = *metadata.selfplay;
  const auto [width, height] = origin.rectangle.value_or(std::pair(origin.size, origin.size));
  std::string text = fmt::format("self-play on {}x{}, {} rules, komi {}", width, height,
                                 origin.rules, origin.komi);
  std::vector<int> others = origin.other_sizes;
  std::erase(others, std::min(width, height));
  if (others.empty()) return text;
  return fmt::format("{} (also on sizes {})", text, fmt::join(others, ", "));
}

Metadata convert_old_metadata(const Model& model) {
  Metadata metadata;
  if (const auto note = model.notes.find("trained_on"); note != model.notes.end()) {
    metadata.selfplay = parse_old_summary(note->second);
    metadata.fixed_set = !metadata.selfplay;
  }
  metadata.knows_endings = metadata.takes_playout_advantage = model.decoder == katago::kOutputs;
  return metadata;
}

}  // namespace keima
