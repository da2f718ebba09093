#include "net/format/network_file.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "net/features/codec.h"
#include "net/format/file_kind.h"
#include "net/format/katago/reader.h"
#include "net/format/metadata.h"
#include "net/format/tensor_file.h"

namespace keima {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "keima-network";
constexpr const char* kFormatVersion = "1";
constexpr int kMaxGraphDepth = 16;
constexpr const char* kMetadataKey = "capabilities";
constexpr int64_t kMaxFileBytes = int64_t{4} << 30;

// In the order of Op.
constexpr std::array<std::string_view, 18> kOpNames = {
    "planes",     "globals",   "conv",      "norm",           "relu",   "add",
    "pool",       "linear",    "broadcast", "mish",           "silu",   "multiply",
    "sized_pool", "mean_pool", "rms_norm",  "board_rms_norm", "rotate", "attention"};

void parse_graph(const std::string& text, Model& model) {
  std::map<std::string, int> indices;
  const auto index_of = [&](const std::string& name) {
    if (!indices.contains(name)) throw Error("its graph uses '{}' before defining it", name);
    return indices[name];
  };
  // An ordered object copies its members as it grows, and copying recurses.
  const Json graph = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxGraphDepth) throw Error("its graph is nested over {} deep", kMaxGraphDepth);
    return true;
  });
  for (const Json& entry : graph.at("nodes")) {
    const auto op_name = entry.at("op").get<std::string>();
    const auto* op = std::ranges::find(kOpNames, op_name);
    if (op == kOpNames.end())
      throw NewerFormatError("its operation '{}' needs a newer Keima", op_name);
    Node node = {.name = entry.at("name"),
                 .op = static_cast<Op>(op - kOpNames.begin()),
                 .inputs = {},
                 .channels = entry.at("channels"),
                 .kernel = entry.value("kernel", 0),
                 .bias = entry.value("bias", false),
                 .heads = entry.value("heads", 0),
                 .epsilon = entry.value("epsilon", 0.0F)};
    for (const Json& input : entry.at("inputs")) node.inputs.push_back(index_of(input));
    indices[node.name] = static_cast<int>(model.nodes.size());
    model.nodes.push_back(std::move(node));
  }
  for (const auto& [name, node] : graph.at("outputs").items()) {
    model.outputs.push_back({name, index_of(node)});
  }
}

Model to_model(TensorFile file) {
  const auto take = [&](const char* key) {
    auto entry = file.metadata.extract(key);
    return entry ? entry.mapped() : "";
  };
  if (take("format") != kFormat) throw Error("it is a safetensors file, but no Keima network");
  if (const std::string version = take("format_version"); version != kFormatVersion) {
    throw NewerFormatError("its format version '{}' needs a newer Keima", version);
  }
  Model model;
  model.encoder = take("encoder");
  model.decoder = take("decoder");
  try {
    parse_graph(take("graph"), model);
  } catch (const Json::exception&) {
    throw Error("its graph is damaged");
  }
  const auto stated = file.metadata.extract(kMetadataKey);
  model.notes = std::move(file.metadata);
  model.metadata = stated ? parse_metadata(stated.mapped()) : convert_old_metadata(model);
  model.tensors = std::move(file.tensors);
  return model;
}

Model parse_any_format(std::string_view bytes) {
  const FileKind kind = kind_of_network(bytes);
  Model model = kind == FileKind::katago ? katago::read_network(bytes, kMaxFileBytes)
                                         : to_model(parse_tensor_file(bytes));
  validate(model);
  // Each throws unless the graph has the inputs or outputs that it needs.
  encoder_for(model);
  make_decoder(model);
  return model;
}

}  // namespace

std::string graph_text(const Model& model) {
  Json graph;
  for (const Node& node : model.nodes) {
    Json entry = {{"name", node.name},
                  {"op", kOpNames[static_cast<int>(node.op)]},
                  {"inputs", Json::array()},
                  {"channels", node.channels}};
    for (const int input : node.inputs) entry["inputs"].push_back(model.nodes[input].name);
    if (node.op == Op::conv) entry["kernel"] = node.kernel;
    if (node.bias) entry["bias"] = true;
    if (node.op == Op::attention) entry["heads"] = node.heads;
    if (is_rms_norm(node.op)) entry["epsilon"] = node.epsilon;
    graph["nodes"].push_back(entry);
  }
  for (const Output& output : model.outputs) {
    graph["outputs"][output.name] = model.nodes[output.node].name;
  }
  return graph.dump();
}

std::string serialise_network(const Model& model) {
  TensorFile file{model.notes, model.tensors};
  file.metadata["format"] = kFormat;
  file.metadata["format_version"] = kFormatVersion;
  file.metadata["encoder"] = model.encoder;
  file.metadata["decoder"] = model.decoder;
  file.metadata["graph"] = graph_text(model);
  // `net new` knows its own files by a hash of their bytes, so an untrained network's stay the
  // same.
  if (model.metadata != Metadata() || convert_old_metadata(model) != Metadata())
    file.metadata[kMetadataKey] = metadata_json(model.metadata);
  return serialise(file);
}

void save_network(const Path& path, const Model& model) {
  write_file(path, serialise_network(model));
}

Model parse_network(std::string_view bytes, const std::string& file_name) {
  try {
    return parse_any_format(bytes);
  } catch (const NewerFormatError& error) {
    throw NewerFormatError("cannot load the network {}: {}", file_name, error.what());
  } catch (const Error& error) {
    throw DamageError("cannot load the network {}: {}", file_name, error.what());
  }
}

Model load_network(const Path& path) {
  return parse_network(read_file(path, kMaxFileBytes), path.string());
}

}  // namespace keima
