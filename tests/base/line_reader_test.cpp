#include "base/os/line_reader.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace keima {
namespace {

TEST(LineReader, TakesAnyLineEndHoweverTheBytesArrive) {
  const std::string text = "a\r\nb\rc\n\nlong line\nend";
  for (const size_t piece : {1, 2, 100}) {
    size_t at = 0;
    LineReader reader(
        [&](std::string& bytes, bool) {
          bytes += text.substr(at, piece);
          return (at += piece) < text.size();
        },
        3);
    std::vector<std::string> lines;
    while (const std::optional<std::string> line = reader.next()) lines.push_back(*line);
    EXPECT_EQ(lines, (std::vector<std::string>{"a", "b", "c", "", "long", "end"}));
  }
}

TEST(LineReader, HalfALineIsNotReady) {
  std::string coming = "na";
  LineReader reader(
      [&](std::string& bytes, bool) {
        bytes += std::exchange(coming, "");
        return true;
      },
      100);
  EXPECT_FALSE(reader.is_ready());
  coming = "me\n";
  EXPECT_TRUE(reader.is_ready());
  EXPECT_EQ(reader.next(), "name");
}

}  // namespace
}  // namespace keima
