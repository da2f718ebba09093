#pragma once

#include <string>
#include <string_view>

#include "core/rules.h"

// Rules in the words of KataGo, which clients and other engines have taken up.
namespace keima {

// Takes a rule set's name, a JSON object, or the form "koSIMPLEscoreAREAtaxNONEsui0". Fields that
// are not given are Tromp-Taylor's. Throws an Error that names what it cannot take.
Rules parse_rules(std::string_view text);
// Sets a field such as "ko" to a value such as "SIMPLE", or throws.
void set_rule(Rules& rules, std::string_view field, std::string_view value);

std::string rules_json(const Rules& rules);
// A rule set's name if one fits, and otherwise the short form.
std::string rules_text(const Rules& rules);

}  // namespace keima
