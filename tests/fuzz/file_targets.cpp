#include "tests/fuzz/file_targets.h"

#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/gzip_reader.h"
#include "net/eval/engine_options.h"
#include "net/format/network_file.h"
#include "records/sgf/writer.h"
#include "selfplay/record_format.h"
#include "selfplay/shard_reader.h"
#include "selfplay/unfinished_file.h"
#include "tests/support/diagram.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

constexpr size_t kMaxUnpackedBytes = 1 << 20;
constexpr size_t kLengthBytes = sizeof(uint64_t);

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// The unpacked form is the header, a zero byte and the weights. A file need not have a checksum, so
// spoiling that key's name lets any weights through.
std::string unpack_safetensors(std::string_view file) {
  uint64_t length = 0;
  if (file.size() >= kLengthBytes) std::memcpy(&length, file.data(), kLengthBytes);
  std::string unpacked(file.substr(std::min(kLengthBytes, file.size())));
  unpacked.insert(std::min<uint64_t>(length, unpacked.size()), 1, '\0');
  if (const size_t key = unpacked.find("\"checksum\""); key < length) unpacked[key + 1] = '_';
  return unpacked;
}

std::string pack_safetensors(std::string_view unpacked) {
  const uint64_t length = std::min(unpacked.find('\0'), unpacked.size());
  return std::string(reinterpret_cast<const char*>(&length), kLengthBytes) +
         std::string(unpacked).erase(length, 1);
}

std::string unpack_gzip(std::string_view file) {
  std::string unpacked(kMaxUnpackedBytes, '\0');
  size_t size = 0;
  try {
    GzipReader reader(file);
    while (size < unpacked.size()) {
      const size_t count = reader.read(std::span(unpacked).subspan(size));
      if (count == 0) break;
      size += count;
    }
  } catch (const Error&) {
    return std::string(file);
  }
  return unpacked.substr(0, size);
}

// KataGo's reader takes a file that is not compressed too.
std::string leave_unpacked(std::string_view unpacked) { return std::string(unpacked); }

// Back ends trust a model that has been validated, so the model is also run.
bool exercise_network(std::string_view file) {
  Model model;
  try {
    model = parse_network(file, "fuzzed");
    EngineOptions engine;
    engine.device = "cpu";
    engine.precision = file.size() % 2 == 0 ? "fp32" : "int16";
    engine.cache_mb = 0;
    engine.seed = 1;
    make_evaluator(model, engine.resolved())->evaluate(random_position({3, 2}, 2, 1));
  } catch (const Error&) {
    return false;
  }
  const Model copy = parse_network(serialise_network(model), "written");
  require(graph_text(copy) == graph_text(model), "the graph has changed");
  require(copy.tensors.size() == model.tensors.size(), "the number of tensors has changed");
  return true;
}

// Replaces each sound zstd frame with its record, and keeps the bytes between the frames.
std::string unpack_frames(std::string_view file) {
  std::string unpacked;
  std::string record(kMaxUnpackedBytes, '\0');
  while (!file.empty() && unpacked.size() < kMaxUnpackedBytes) {
    const size_t length = ZSTD_findFrameCompressedSize(file.data(), file.size());
    const size_t size = ZSTD_isError(length) != 0
                            ? length
                            : ZSTD_decompress(record.data(), record.size(), file.data(), length);
    const bool is_frame = ZSTD_isError(size) == 0;
    unpacked += is_frame ? std::string_view(record).substr(0, size) : file.substr(0, 1);
    file.remove_prefix(is_frame ? length : 1);
  }
  return unpacked;
}

// A record starts with KGAM. It ends where the next record or entry (KUNF) starts.
std::string pack_records(std::string_view unpacked) {
  std::string file;
  while (!unpacked.empty()) {
    const std::string_view part =
        unpacked.substr(0, std::min(unpacked.find("KGAM", 1), unpacked.find("KUNF", 1)));
    if (part.starts_with("KGAM")) {
      std::string frame(ZSTD_compressBound(part.size()), '\0');
      frame.resize(ZSTD_compress(frame.data(), frame.size(), part.data(), part.size(), 1));
      file += frame;
    } else {
      file += part;
    }
    unpacked.remove_prefix(part.size());
  }
  return file;
}

void require_sound(const GameRecord& game) {
  try {
    require(from_frame(to_frame(game)) == game, "the game has changed");
    require(!sgf_text(to_sgf(game)).empty(), "the game gives no SGF");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

// The readers of games take only paths.
Path scratch_file(const char* name, std::string_view contents) {
  static const ScratchFolder folder;
  write_file(folder / name, contents, Sync::later);
  return folder / name;
}

bool exercise_shard(std::string_view file) {
  constexpr int64_t kPieceBytes = 300;  // Less than a game, so that frames span pieces.
  const Path path = scratch_file("fuzzed.games", file);
  try {
    ShardReader reader(path, kPieceBytes);
    reader.read_new(require_sound);
    std::ranges::for_each(newest_games(path, 1), require_sound);
    require(sound_frames(path).empty() == (reader.games() == 0), "the two readers disagree");
    return reader.games() > 0;
  } catch (const Error&) {
    return false;
  }
}

bool exercise_unfinished(std::string_view file) {
  try {
    const auto [playing, finished] = UnfinishedFile(scratch_file("fuzzed.unfinished", file)).read();
    for (const auto& [key, game] : playing) require_sound(game);
    for (const auto& [key, game] : finished) require_sound(game);
    return !playing.empty() || !finished.empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

const FileTarget kSafetensorsTarget = {unpack_safetensors, pack_safetensors, exercise_network};
const FileTarget kKataGoTarget = {unpack_gzip, leave_unpacked, exercise_network};
const FileTarget kShardTarget = {unpack_frames, pack_records, exercise_shard};
const FileTarget kUnfinishedTarget = {unpack_frames, pack_records, exercise_unfinished};

}  // namespace keima
