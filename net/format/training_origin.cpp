#include "net/format/training_origin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "base/text.h"

namespace keima {
namespace {

constexpr int kMainWords = 7;

std::optional<int> size_in(const std::string& word) {
  return parse_number<int>(word.substr(0, word.find_first_of("x,)")));
}

}  // namespace

std::string origin_text(const TrainingOrigin& origin, const std::string& rules) {
  std::string text =
      fmt::format("self-play on {0}x{0}, {1} rules, komi {2}", origin.size, rules, origin.komi);
  if (origin.other_sizes.empty()) return text;
  return fmt::format("{} (also on sizes {})", text, fmt::join(origin.other_sizes, ", "));
}

std::optional<TrainingOrigin> origin_of(const Model& model) {
  const auto note = model.notes.find("trained_on");
  if (note == model.notes.end()) return std::nullopt;
  const std::vector<std::string> words = split_words(note->second);
  if (words.size() < kMainWords || words[0] != "self-play") return std::nullopt;
  const auto size = size_in(words[2]);
  const auto komi = parse_number<double>(words[kMainWords - 1]);
  if (!size || !komi || !std::isfinite(*komi)) return std::nullopt;
  TrainingOrigin origin{*size, *komi, {}};
  for (const std::string& word : std::span(words).subspan(kMainWords)) {
    if (const std::optional<int> other = size_in(word)) origin.other_sizes.push_back(*other);
  }
  return origin;
}

}  // namespace keima
