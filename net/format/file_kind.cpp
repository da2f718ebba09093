#include "net/format/file_kind.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/gzip_reader.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kBytesExamined = 1024;
constexpr size_t kBytesShown = 40;
constexpr size_t kTarMarkOffset = 257;

// The header's length comes first, and it is far too short to need its last bytes.
bool is_safetensors(std::string_view start) {
  return start.size() > 8 && start[8] == '{' && start[7] == 0;
}

bool is_tar(std::string_view start) {
  return start.substr(std::min(kTarMarkOffset, start.size())).starts_with("ustar");
}

std::string unpacked_start(std::string_view bytes) {
  GzipReader reader(bytes);
  std::string start(kBytesExamined, 0);
  size_t size = 0;
  while (size < start.size()) {
    const size_t count = reader.read(std::span(start).subspan(size));
    if (count == 0) break;
    size += count;
  }
  start.resize(size);
  return start;
}

[[noreturn]] void refuse(std::string_view start, const std::vector<std::string>& words) {
  if (words.empty()) throw Error("the file is empty");
  if (start.starts_with("PK\3\4"))
    throw Error("it is a zip file, such as a PyTorch checkpoint; KataGo's networks end in .bin.gz");
  if (is_gzip(start) || is_tar(start) || is_safetensors(start))
    throw Error("it holds an archive or one of Keima's networks: unpack it first");
  const std::string text = one_line(trim(to_utf8(start.substr(0, kBytesShown))));
  if (text.starts_with('<'))
    throw Error("it is a web page; download the file that the page links to");
  if (text.starts_with("version https://git-lfs"))
    throw Error("it is a Git LFS pointer; fetch the file itself");
  if (words.size() > 1 && words[0].size() == 1 && parse_number<double>(words[1]))
    throw Error("it is a Leela Zero network, which Keima cannot run");
  throw Error("it is neither Keima's nor KataGo's: it starts with '{}'", text);
}

}  // namespace

FileKind kind_of_network(std::string_view bytes) {
  if (is_safetensors(bytes)) return FileKind::safetensors;
  const std::string start = unpacked_start(bytes);
  // KataGo's have a name, a version and a number of planes.
  const std::vector<std::string> words = split_words(start);
  if (words.size() > 2 && parse_number<int>(words[1]) && parse_number<int>(words[2]))
    return FileKind::katago;
  refuse(start, words);
}

}  // namespace keima
