#include <nlohmann/json.hpp>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/replacing.h"
#include "base/random.h"
#include "base/text.h"
#include "net/format/metadata.h"
#include "net/format/network_file.h"
#include "net/graph/growth.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

// A checksum of all else in the file, which holds only until the network is trained or changed.
constexpr const char* kNewNetworkNote = "keima_new";

// Notes are text in the file, but those that count something are numbers here.
Json note_value(const std::string& key, const std::string& text) {
  if (key == "run_id" || key == "name" || key.starts_with("keima_")) return text;
  if (const std::optional<int64_t> whole = parse_number<int64_t>(text)) return *whole;
  if (const std::optional<double> real = parse_number<double>(text)) return *real;
  return text;
}

void print_network(const Model& model, bool as_json) {
  Json info = {{"blocks", nullptr}, {"channels", nullptr}, {"parameters", 0}, {"encoder", ""}};
  for (const auto& [key, text] : model.notes) info[key] = note_value(key, text);
  info.erase(kNewNetworkNote);
  info["parameters"] = model.parameter_count();
  info["encoder"] = model.encoder;
  info["architecture"] = nullptr;
  if (const std::optional<Design> design = design_of(model))
    info["architecture"] = architecture_names()[static_cast<int>(design->architecture)];
  info["heads"] = Json::array();
  for (const HeadShape& head : heads_of(model)) info["heads"].push_back(head.name);
  info["capabilities"] = Json::parse(metadata_json(model.metadata));
  if (as_json) return print_json(info);
  for (const auto& [key, value] : info.items()) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    print_line(one_line(fmt::format("{:14} {}", key, text)));
  }
}

std::string new_network_mark(Model model) {
  model.notes.erase(kNewNetworkNote);
  return fmt::format("{:016x}", hash_text(serialise_network(model)));
}

bool is_new_network(const Path& path) {
  try {
    const Model model = load_network(path);
    const auto note = model.notes.find(kNewNetworkNote);
    return note != model.notes.end() && note->second == new_network_mark(model);
  } catch (const Error&) {
    return false;
  }
}

void run_new(const CommandLine& line) {
  const Settings settings(line.settings());
  const Path out = line.required("out");
  require_replaceable(out, line.has("force"), "an untrained network from `net new`",
                      [&] { return std::filesystem::is_empty(out) || is_new_network(out); });
  const uint64_t seed = settings.engine.seed < 0 ? fresh_seed() : settings.engine.seed;
  Model model = settings.net.make_network(seed);
  model.notes[kNewNetworkNote] = new_network_mark(model);
  if (out.has_parent_path()) make_folder(out.parent_path());
  save_network(out, model);
  print_network(model, line.has("json"));
}

void run_info(const CommandLine& line) {
  print_network(named_network(line.operand()), line.has("json"));
}

}  // namespace

Command net_new_command() {
  return {"net new",
          "",
          "Make a network with random weights",
          "  keima net new --blocks 6 --channels 64 --out 6x64.safetensors\n",
          {{"architecture", "NAME", "net.architecture"},
           {"blocks", "B", "net.blocks"},
           {"channels", "C", "net.channels"},
           {"out", "FILE", "", "Where to write it"},
           {"seed", "N", "engine.seed"},
           force_flag(),
           json_flag()},
          run_new};
}

Command net_info_command() {
  return {"net info",
          "FILE",
          "Check a network, and show its size and how it was trained",
          "  keima net info runs/9x9/latest.safetensors\n"
          "  keima net info default    # the one built in\n",
          {json_flag()},
          run_info};
}

}  // namespace keima
