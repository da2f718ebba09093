#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"

// What the commands that go through many SGF files share.
namespace keima {

struct SgfInput {
  Path path;
  Path name;  // Of its copy, within the folder of copies.
};

// Reports the files that failed, so that the command can go on to the rest.
class SgfFailures {
 public:
  explicit SgfFailures(bool as_json) : as_json_(as_json) {}

  int count() const { return count_; }
  void add(const Path& file, const std::string& message);
  void throw_if_any() const;

 private:
  bool as_json_;
  int count_ = 0;
};

// A folder stands for the SGF files under it.
std::vector<SgfInput> find_sgf_inputs(const std::vector<std::string>& operands,
                                      SgfFailures& failures);

class SgfCopies {
 public:
  SgfCopies(Path folder, const std::vector<SgfInput>& inputs);

  // Where the copy goes. Throws if that would overwrite an input, or another input's copy.
  Path reserve(const SgfInput& input);

 private:
  Path folder_;
  std::set<Path> inputs_;
  std::map<Path, Path> sources_;
};

}  // namespace keima
