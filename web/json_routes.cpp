#include "web/json_routes.h"

#include <cmath>

namespace keima {

// Values are never copied or printed, as that would recurse to any depth that a client sends.
Fields::Fields(std::string_view body)
    : parsed_(std::make_unique<nlohmann::json>(
          nlohmann::json::parse(body, nullptr, /*allow_exceptions=*/false))),
      json_(*parsed_) {
  if (!json_.is_object()) throw Error("the request must be a JSON object");
}

Fields Fields::of(const nlohmann::json& object) {
  if (!object.is_object()) throw Error("it must be an object");
  return {nullptr, object};
}

bool Fields::has(const std::string& key) const {
  return json_.contains(key) && !json_[key].is_null();
}

const nlohmann::json& Fields::list(const std::string& key) const {
  if (!has(key) || !json_[key].is_array()) throw Error("'{}' must be a list", key);
  return json_[key];
}

std::string Fields::text(const std::string& key, const std::optional<std::string>& fallback) const {
  if (!has(key) && fallback) return *fallback;
  if (!has(key) || !json_[key].is_string()) throw Error("'{}' must be a string", key);
  return json_[key].get<std::string>();
}

double Fields::number(const std::string& key, double fallback, double min, double max) const {
  if (!has(key)) return fallback;
  const double value = json_[key].is_number() ? json_[key].get<double>() : NAN;
  if (value >= min && value <= max) return value;
  throw Error("'{}' must be a number from {} to {}", key, min, max);
}

bool Fields::flag(const std::string& key) const {
  if (has(key) && !json_[key].is_boolean()) throw Error("'{}' must be true or false", key);
  return has(key) && json_[key].get<bool>();
}

int Fields::whole(const std::string& key, int fallback, int min, int max) const {
  const double value = number(key, fallback, min, max);
  if (value != std::floor(value)) throw Error("'{}' must be a whole number", key);
  return static_cast<int>(value);
}

std::string compact_json(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_text(const nlohmann::json& json) { return compact_json(json) + "\n"; }

Reply json_reply(const nlohmann::json& json) { return {"application/json", json_text(json)}; }

Route json_route(std::string path, std::function<nlohmann::json(const Fields&)> handle) {
  return {Route::Method::post, std::move(path), [handle = std::move(handle)](const Client& client) {
            return json_reply(handle(Fields(client.body)));
          }};
}

}  // namespace keima
