#include "selfplay/record_format.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <type_traits>

namespace keima {
namespace {

static_assert(std::endian::native == std::endian::little, "records are little-endian");

constexpr std::string_view kRecordMagic = "KGAM";
// A game is written in the lowest version that holds it.
constexpr uint16_t kSelfplayVersion = 1;
constexpr uint16_t kLabelledVersion = 2;
constexpr uint16_t kOwnershipVersion = 3;
constexpr size_t kMaxRecordBytes = 64 << 20;

class Writer {
 public:
  template <typename... Fields>
  void operator()(const Fields&... fields) {
    (bytes_.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  }

  template <typename List, typename Each>
  void list(const List& items, Each each) {
    (*this)(static_cast<uint32_t>(items.size()));
    for (const auto& item : items) each(item);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_{kRecordMagic};
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (take(&fields, sizeof fields), ...);
  }

  // The list grows as it is read, so a false count cannot claim memory.
  template <typename List, typename Each>
  void list(List& items, Each each) {
    uint32_t count = 0;
    (*this)(count);
    for (uint32_t i = 0; i < count; ++i) {
      items.push_back({});
      each(items.back());
    }
  }

 private:
  void take(void* field, size_t size) {
    if (bytes_.size() < size) throw Error("the record ends too soon");
    std::memcpy(field, bytes_.data(), size);
    bytes_.remove_prefix(size);
  }

  std::string_view bytes_;
};

// The layout, once for both directions.
template <typename Archive, typename Game>
void transfer(Archive& io, Game& game, uint16_t version) {
  const auto plain = [&](auto& item) { io(item); };
  io(game.id, game.time, game.shape.width, game.shape.height, game.komi, game.score, game.ending);
  io.list(game.rules, plain);
  io.list(game.ownership, plain);
  io.list(game.setup, [&](auto& stone) { io(stone.player, stone.move); });
  io.list(game.networks, [&](auto& name) { io.list(name, plain); });
  io.list(game.moves, [&](auto& move) {
    io(move.turn.player, move.turn.move, move.network, move.visits, move.weight);
    io(move.value.win, move.value.draw, move.value.score);
    io.list(move.target, [&](auto& entry) { io(entry.move, entry.share); });
  });
  if (version < kLabelledVersion) return;
  io.list(game.other_heads, [&](auto& name) { io.list(name, plain); });
  io.list(game.labels, [&](auto& label) {
    io(label.view.move, label.view.komi, label.view.to_move);
    io.list(label.view.fresh_rules, plain);
    io.list(label.view.detour, plain);
    io(label.value.win, label.value.draw, label.value.score);
    io.list(label.policy, plain);
    io.list(label.ownership, plain);
    io.list(label.others, [&](auto& outputs) { io.list(outputs, plain); });
  });
  if (version < kOwnershipVersion) return;
  for (auto& move : game.moves) io.list(move.ownership, plain);
}

uint16_t version_for(const GameRecord& game) {
  const auto has_ownership = [](const MoveRecord& move) { return !move.ownership.empty(); };
  if (std::ranges::any_of(game.moves, has_ownership)) return kOwnershipVersion;
  return game.labels.empty() ? kSelfplayVersion : kLabelledVersion;
}

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) throw Error("{}", ZSTD_getErrorName(result));
  return result;
}

}  // namespace

std::string to_frame(const GameRecord& game) {
  Writer writer;
  const uint16_t version = version_for(game);
  writer(version);
  transfer(writer, game, version);
  const std::string& record = writer.bytes();

  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx);
  checked(ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1));
  std::string frame(ZSTD_compressBound(record.size()), '\0');
  frame.resize(checked(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), record.data(), record.size())));
  return frame;
}

size_t frame_length(std::string_view bytes) {
  if (!kFrameMagic.starts_with(bytes.substr(0, kFrameMagic.size()))) {
    throw Error("no frame starts here");
  }
  const size_t length = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  return ZSTD_getErrorCode(length) == ZSTD_error_srcSize_wrong ? 0 : checked(length);
}

GameRecord from_frame(std::string_view frame) {
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxRecordBytes) throw Error("the frame states no believable size");
  std::string record(size, '\0');
  checked(ZSTD_decompress(record.data(), record.size(), frame.data(), frame.size()));
  if (!record.starts_with(kRecordMagic)) throw Error("the frame holds no game");

  Reader reader(std::string_view(record).substr(kRecordMagic.size()));
  uint16_t version = 0;
  reader(version);
  if (version < kSelfplayVersion || version > kOwnershipVersion) {
    throw NewerFormatError("game records of version {} need a newer Keima", version);
  }
  GameRecord game;
  transfer(reader, game, version);
  const std::vector<std::string> known_rules = rule_set_names();
  if (game.ending > Ending::capture ||
      (game.labels.empty() && std::ranges::count(known_rules, game.rules) == 0)) {
    throw NewerFormatError("a game's rules or ending need a newer Keima");
  }
  validate(game);
  return game;
}

}  // namespace keima
