#include "app/files/sgf_files.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "app/output/console.h"
#include "base/error.h"
#include "base/os/file_search.h"
#include "base/random.h"
#include "base/text.h"
#include "records/archive.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

// Where the copies have a folder within the operand, all of it is theirs. Where they lie among the
// inputs, their seals tell them apart.
bool is_own_copy(const Path& file, const Path& operand, const CopyFolder& out) {
  const Path copies = real_path(out.path);
  if (!is_within(real_path(file), copies)) return false;
  if (!is_within(real_path(operand), copies)) return true;
  return real_path(operand) == copies && !read_sealed(file, out.purpose).games.empty();
}

bool needs_sgf_extension(const Path& name) {
  return has_record_name(name) && lower_case(name.extension().string()) != ".sgf";
}

// A member's name may not lead out of the archive's folder.
Path confined(const Path& member) {
  Path inside;
  for (const Path& part : member.relative_path()) {
    if (part != ".." && part != ".") inside /= part;
  }
  return inside;
}

// The first is the plain one. The second keeps every extension, for when that one is taken.
std::array<Path, 2> copy_names(const Path& input, const std::string& member) {
  Path plain = input;
  Path full = input;
  if (!member.empty()) {
    plain = plain.replace_extension() / confined(member);
    full /= confined(member);
  }
  if (!needs_sgf_extension(plain)) return {plain, full};
  return {plain.replace_extension(".sgf"), full += ".sgf"};
}

uint64_t game_identity(const SgfGame& game) {
  return mix(symmetric_key(game), hash_text(game.black_name + game.white_name + game.date));
}

bool is_start_of(const SgfGame& old, const SgfGame& game) {
  const auto agrees = [&](std::string SgfGame::* fact) {
    return (old.*fact).empty() || old.*fact == game.*fact;
  };
  if (old.shape != game.shape || old.setup != game.setup || !agrees(&SgfGame::black_name) ||
      !agrees(&SgfGame::white_name) || !agrees(&SgfGame::date)) {
    return false;
  }
  const auto parting =
      std::ranges::mismatch(old.moves, game.moves, {}, &SgfGame::Node::turn, &SgfGame::Node::turn);
  // Play may have been resumed, with the last passes taken back.
  return std::all_of(parting.in1, old.moves.end(),
                     [](const SgfGame::Node& node) { return node.turn.move.is_pass(); });
}

}  // namespace

void SgfFailures::add(const Path& file, const std::string& message) {
  ++count_;
  spdlog::error("{}", message);
  if (as_json_) print_json({{"file", file.string()}, {"error", message}});
}

void SgfFailures::throw_if_any() const {
  if (count_ > 0) throw Error("{} in all", counted(count_, "failure"));
}

std::vector<SgfInput> find_sgf_inputs(const std::vector<std::string>& operands,
                                      const std::optional<CopyFolder>& out, SgfFailures& failures) {
  std::vector<SgfInput> inputs;
  int64_t own_copies = 0;
  for (const Path operand : operands) {
    if (std::error_code ignored; !std::filesystem::is_directory(operand, ignored)) {
      inputs.push_back({operand, operand.filename()});
      continue;
    }
    try {
      const std::vector<Path> files = list_record_files(operand);
      if (files.empty())
        throw Error("there are no SGF files or other game records in {}", operand.string());
      for (const Path& file : files) {
        if (out && is_own_copy(file, operand, *out)) {
          ++own_copies;
        } else {
          inputs.push_back({file, file.lexically_relative(operand)});
        }
      }
    } catch (const std::runtime_error& error) {
      failures.add(operand, error.what());
    }
  }
  if (own_copies > 0 && inputs.empty())
    throw Error("the only game records are in {}, where the copies go", out->path.string());
  if (own_copies > 0) {
    spdlog::info("Leaving out {} in {}, where the copies go", counted(own_copies, "file"),
                 out->path.string());
  }
  return inputs;
}

void for_each_record(const SgfInput& input, SgfFailures& failures,
                     const std::function<void(const RecordFile&)>& visit) {
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      failures.add(input.path, error.what());
    }
  };
  attempt([&] {
    for_each_record_file(input.path,
                         [&](const RecordFile& file) { attempt([&] { visit(file); }); });
  });
}

SgfCopies::SgfCopies(Path folder, const std::vector<SgfInput>& inputs)
    : folder_(std::move(folder)) {
  make_folder(folder_);
  for (const SgfInput& input : inputs) {
    inputs_.insert(real_path(input.path));
    // An SGF file has the first right to its own name.
    if (!needs_sgf_extension(input.name))
      sources_.try_emplace(real_path(folder_ / input.name), Source{real_path(input.path), ""});
  }
}

Path SgfCopies::reserve(const SgfInput& input, const RecordFile& file) {
  const Source source{real_path(input.path), file.member};
  std::string fault;
  for (const Path& name : copy_names(input.name, file.member)) {
    Path path = folder_ / name;
    if (inputs_.contains(real_path(path))) {
      fault = fmt::format("{}: it is one of the files to read", path.string());
      continue;
    }
    const Source& owner = sources_.try_emplace(real_path(path), source).first->second;
    if (owner == source) {
      make_folder(path.parent_path());
      return path;
    }
    fault = fmt::format("{}: it is already the copy of {}", path.string(), owner.path.string());
  }
  throw Error("cannot write {}", fault);
}

bool is_earlier_copy(const SealedFile& file, const std::vector<SgfGame>& games) {
  if (!file.is_whole) return false;
  std::unordered_set<uint64_t> identities;
  for (const SgfGame& game : games) identities.insert(game_identity(game));
  for (size_t i = 0; i < file.games.size(); ++i) {
    const SgfGame old = read_main_line(file.games[i]);
    const bool has_grown = i < games.size() && is_start_of(old, games[i]);
    if (!has_grown && !identities.contains(game_identity(old))) return false;
  }
  return true;
}

}  // namespace keima
