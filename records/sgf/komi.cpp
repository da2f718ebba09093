#include "records/sgf/komi.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "core/rules.h"
#include "records/sgf/values.h"

namespace keima {
namespace {

constexpr std::string_view kDigits = "0123456789";
// A whole number above this is no komi that people play with.
constexpr double kMaxPlausibleKomi = 150;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view root_value(const SgfNode& root, std::string_view name) {
  const SgfProperty* property = root.find(name);
  return property == nullptr ? "" : trim(property->value());
}

bool is_written_by(const SgfNode& root, std::string_view program) {
  const SgfProperty* names = root.find("AP");
  const auto is_program = [&](const std::string& name) { return name.starts_with(program); };
  return names != nullptr && std::ranges::any_of(names->values, is_program);
}

// The one number in "6.5 points" or "黒6目半".
std::optional<double> number_in_words(std::string_view text) {
  const size_t first = text.find_first_of("-0123456789");
  const size_t last = text.find_last_of(kDigits);
  if (last == std::string_view::npos) return std::nullopt;
  const std::optional<double> number = parse_number<double>(text.substr(first, last - first + 1));
  if (!number) return std::nullopt;
  const bool and_a_half = holds(text, "半") || holds(text, "반") || holds(text, "½");
  return *number + std::copysign(and_a_half ? 0.5 : 0, *number);
}

double in_points(double number, std::string_view text, const SgfNode& root) {
  if (is_written_by(root, "Keima:")) return number;
  const bool is_fox = is_written_by(root, "foxwq") || is_written_by(root, "YuanYu");
  const bool is_even = parse_number<int>(root_value(root, "HA")).value_or(0) == 0;
  if (is_fox && number == 0 && is_even) {
    return rule_set_name(root_value(root, "RU")) == "chinese" ? 7.5 : 6.5;
  }
  // Chinese servers write hundredths.
  if (!holds(text, ".") && std::fmod(number, 25) == 0 &&
      (is_fox || number == 50 || std::abs(number) > kMaxPlausibleKomi)) {
    number /= 100;
  }
  // A Chinese count is in stones, of two points each.
  return number == 2.75 || number == 3.25 || number == 3.75 ? 2 * number : number;
}

}  // namespace

const SgfProperty* find_komi(const SgfNode& node) {
  const auto stated = [&](std::string_view name) {
    const SgfProperty* property = node.find(name);
    return property != nullptr && !trim(property->value()).empty() ? property : nullptr;
  };
  const SgfProperty* usual = stated("KM");
  return usual == nullptr && node.parent < 0 ? stated("KO") : usual;
}

std::optional<float> read_komi(const SgfProperty& komi, const SgfNode& root,
                               std::vector<std::string>* warnings) {
  const auto warn = [&](std::string_view words) {
    if (warnings != nullptr) warnings->push_back(sgf_remark(komi, komi.value(), words));
  };
  std::string text(trim(komi.value()));
  std::ranges::replace(text, ',', '.');
  const std::optional<double> plain = parse_number<double>(text);
  const std::optional<double> number = plain ? plain : number_in_words(text);
  const double points = number ? in_points(*number, text, root) : NAN;
  if (std::isnan(points) || std::abs(points) > kMaxKomi) {
    warn("is no komi, and is ignored");
    return std::nullopt;
  }
  if (points != plain || komi.name != "KM") warn(fmt::format("is read as a komi of {}", points));
  return static_cast<float>(rounded(points, 1000));
}

}  // namespace keima
