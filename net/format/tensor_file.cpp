#include "net/format/tensor_file.h"

#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace keima {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr uint64_t kMaxHeaderBytes = 4 << 20;
constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr const char* kChecksumKey = "checksum";

// `unclaimed` keeps tensors that overlap from taking more memory than the file does.
Tensor parse_tensor(const std::string& name, const nlohmann::json& entry, std::string_view data,
                    uint64_t& unclaimed) {
  if (entry.at("dtype") != "F32") throw Error("tensor '{}' is not of type F32", name);
  const auto [begin, end] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
  if (end > data.size()) throw Error("the file is cut short, in tensor '{}'", name);
  Tensor tensor{entry.at("shape").get<std::vector<int64_t>>(), {}};
  double bytes = sizeof(float);
  for (const int64_t extent : tensor.shape) bytes *= extent < 0 ? NAN : static_cast<double>(extent);
  if (begin > end || end - begin > unclaimed || bytes != static_cast<double>(end - begin)) {
    throw Error("the shape of tensor '{}' does not match its data", name);
  }
  unclaimed -= end - begin;
  tensor.values.resize((end - begin) / sizeof(float));
  if (end > begin) std::memcpy(tensor.values.data(), data.data() + begin, end - begin);
  return tensor;
}

}  // namespace

std::string checksum(const TensorMap& tensors) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const auto& [name, tensor] : tensors) {
    for (const float x : tensor.values) hash = (hash ^ std::bit_cast<uint32_t>(x)) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

std::string serialise(const TensorFile& file) {
  nlohmann::json header = {{"__metadata__", file.metadata}};
  header["__metadata__"][kChecksumKey] = checksum(file.tensors);
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    const size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()),
                tensor.values.size() * sizeof(float));
    header[name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) + text + data;
}

TensorFile parse_tensor_file(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), std::min(kLengthBytes, bytes.size()));
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{' || length > kMaxHeaderBytes) {
    throw Error("it is not a safetensors file");
  }
  if (length > bytes.size() - kLengthBytes) throw Error("the file is cut short, in its header");

  TensorFile file;
  const std::string_view data = bytes.substr(kLengthBytes + length);
  uint64_t unclaimed = data.size();
  try {
    const nlohmann::json header = nlohmann::json::parse(bytes.substr(kLengthBytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(file.metadata);
      } else {
        file.tensors[name] = parse_tensor(name, entry, data, unclaimed);
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("its header is damaged");
  }
  const auto stated = file.metadata.extract(kChecksumKey);
  if (stated && stated.mapped() != checksum(file.tensors)) {
    throw Error("its weights are damaged: they do not match the checksum");
  }
  return file;
}

std::optional<std::string> stated_checksum(const Path& path) {
  uint64_t length = 0;
  const std::string start = read_part(path, 0, kLengthBytes);
  std::memcpy(&length, start.data(), start.size());
  const std::string text =
      read_part(path, kLengthBytes, static_cast<int64_t>(std::min(length, kMaxHeaderBytes)));
  try {
    return nlohmann::json::parse(text).at("__metadata__").at(kChecksumKey).get<std::string>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace keima
