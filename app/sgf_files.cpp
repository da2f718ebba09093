#include "app/sgf_files.h"

#include <spdlog/spdlog.h>

#include "app/console.h"
#include "base/error.h"
#include "base/text.h"

namespace keima {
namespace {

Path real_path(const Path& path) {
  std::error_code error;
  const Path resolved = std::filesystem::weakly_canonical(path, error);
  return error ? path : resolved;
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
                                      SgfFailures& failures) {
  std::vector<SgfInput> inputs;
  for (const Path operand : operands) {
    if (std::error_code ignored; !std::filesystem::is_directory(operand, ignored)) {
      inputs.push_back({operand, operand.filename()});
      continue;
    }
    try {
      const std::vector<Path> files = list_files(operand, ".sgf");
      if (files.empty()) throw Error("there are no SGF files in {}", operand.string());
      for (const Path& file : files) inputs.push_back({file, file.lexically_relative(operand)});
    } catch (const std::runtime_error& error) {
      failures.add(operand, error.what());
    }
  }
  return inputs;
}

SgfCopies::SgfCopies(Path folder, const std::vector<SgfInput>& inputs)
    : folder_(std::move(folder)) {
  make_folder(folder_);
  for (const SgfInput& input : inputs) inputs_.insert(real_path(input.path));
}

Path SgfCopies::reserve(const SgfInput& input) {
  Path path = folder_ / input.name;
  if (inputs_.contains(real_path(path))) {
    throw Error("cannot write {}: it is one of the files to read", path.string());
  }
  const Path& source = sources_.try_emplace(real_path(path), input.path).first->second;
  if (real_path(source) != real_path(input.path)) {
    throw Error("cannot write {}: it is already the copy of {}", path.string(), source.string());
  }
  make_folder(path.parent_path());
  return path;
}

}  // namespace keima
