#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "web/http_server.h"

namespace keima {

// The fields of a request's JSON object. A fault in one is an Error that names it.
class Fields {
 public:
  explicit Fields(std::string_view body);
  // Those of an object inside a request, which must outlive them.
  static Fields of(const nlohmann::json& object);

  // Null counts as absent.
  bool has(const std::string& key) const;
  const nlohmann::json& list(const std::string& key) const;
  std::string text(const std::string& key, const std::optional<std::string>& fallback = {}) const;
  double number(const std::string& key, double fallback, double min, double max) const;
  bool flag(const std::string& key) const;
  int whole(const std::string& key, int fallback, int min, int max) const;

 private:
  Fields(std::nullptr_t, const nlohmann::json& object) : json_(object) {}

  std::unique_ptr<const nlohmann::json> parsed_;
  const nlohmann::json& json_;
};

std::string compact_json(const nlohmann::json& json);
// The same as a line.
std::string json_text(const nlohmann::json& json);
Reply json_reply(const nlohmann::json& json);
Route json_route(std::string path, std::function<nlohmann::json(const Fields&)> handle);

}  // namespace keima
