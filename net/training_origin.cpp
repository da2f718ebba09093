#include "net/training_origin.h"

#include <fmt/format.h>

#include "base/text.h"

namespace keima {

std::string origin_text(TrainingOrigin origin, const std::string& rules) {
  return fmt::format("self-play on {0}x{0}, {1} rules, komi {2}", origin.size, rules, origin.komi);
}

std::optional<TrainingOrigin> origin_of(const Model& model) {
  const auto note = model.notes.find("trained_on");
  if (note == model.notes.end()) return std::nullopt;
  const std::vector<std::string> words = split_words(note->second);
  if (words.size() != 7 || words[0] != "self-play") return std::nullopt;
  const auto size = parse_number<int>(words[2].substr(0, words[2].find('x')));
  const auto komi = parse_number<double>(words.back());
  if (!size || !komi || !std::isfinite(*komi)) return std::nullopt;
  return TrainingOrigin{*size, *komi};
}

}  // namespace keima
