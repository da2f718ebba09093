#include "base/options.h"

#include "base/config_file.h"
#include "base/text.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

struct Example {
  Example() {
    options.add("search.visits", visits, 1, 1'000'000, "");
    options.add("search.noise", noise, "");
    options.add("train.rate", rate, 0, 1, "");
    options.add("train.seed", seed, 0, std::numeric_limits<int64_t>::max(), "");
    options.add_limit("train.steps", steps, 0, "");
    options.add_choice("train.rules", rules, {"cgos", "chinese"}, "");
  }

  int visits = 8;
  bool noise = false;
  double rate = 0.5;
  int64_t seed = 0;
  double steps = 3;
  std::string rules = "cgos";
  Options options;
};

TEST(Options, ValuesOutsideTheirRangeOrTypeChangeNothing) {
  Example example;
  for (const char* value : {"0", "1000001", "2.5", "ten", "", "8x", "nan", "inf", "1e30"}) {
    EXPECT_TRUE(fails_with("search.visits must be a whole number from 1 to 1000000",
                           [&] { example.options.set("search.visits", value); }));
  }
  EXPECT_TRUE(fails_with("not 'nan'", [&] { example.options.set("train.rate", "nan"); }));
  EXPECT_TRUE(fails_with("cgos or chinese", [&] { example.options.set("train.rules", "aga"); }));
  EXPECT_EQ(config_text(example.options), config_text(Example().options));
  EXPECT_FALSE(example.options.was_set("search.visits"));
}

TEST(Options, AnUnknownKeySuggestsTheNearest) {
  Example example;
  for (const char* key : {"search.vists", "visits", "train.visits"}) {
    EXPECT_TRUE(
        fails_with("did you mean 'search.visits'?", [&] { example.options.set(key, "1"); }));
  }
  EXPECT_EQ(suggestion("zebra", {"search.visits"}), "");
}

TEST(ConfigFile, EveryKindOfValueSurvivesTheRoundTrip) {
  Example written;
  written.options.set("search.visits", "1e6");
  written.options.set("search.noise", "True");
  written.options.set("train.rate", "3.0000000001e-7");
  written.options.set("train.seed", "9223372036854775807");
  written.options.set("train.steps", "inf");
  written.options.set("train.rules", "Chinese");
  const ScratchFolder folder;
  write_file(folder / "c.toml", config_text(written.options));
  Example read;
  load_config(folder / "c.toml", read.options);
  EXPECT_EQ(read.visits, 1'000'000);
  EXPECT_TRUE(read.noise);
  EXPECT_EQ(read.rate, 3.0000000001e-7);
  EXPECT_EQ(read.seed, std::numeric_limits<int64_t>::max());
  EXPECT_EQ(read.steps, kNoLimit);
  EXPECT_EQ(read.rules, "chinese");
}

TEST(ConfigFile, ReadsFilesAsEditorsSaveThem) {
  const std::string windows = "# caf\xe9\r\n[search]\r\nvisits = 42\r\n";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char c : windows) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  const ScratchFolder folder;
  for (const std::string& bytes : {windows, little, big, "\xef\xbb\xbf" + to_utf8(windows),
                                   std::string("search.visits = 42.0")}) {
    write_file(folder / "c.toml", bytes);
    Example example;
    load_config(folder / "c.toml", example.options);
    EXPECT_EQ(example.visits, 42);
  }
}

TEST(ConfigFile, FaultsNameTheLine) {
  const ScratchFolder folder;
  for (const auto& [text, message] :
       {std::pair("[search]\n\nvisit = 1", "c.toml:3: unknown key"),
        {"[search]\nvisits = -1", "c.toml:2: search.visits must be"},
        {"[search]\nvisits = [1]", "c.toml:2: search.visits takes one"},
        {"\n[search\n", "c.toml:2: "},
        {"[keima]\nformat = 2", "needs a newer Keima"}}) {
    write_file(folder / "c.toml", text);
    Example example;
    EXPECT_TRUE(fails_with(message, [&] { load_config(folder / "c.toml", example.options); }));
  }
}

TEST(Text, UsersTextStaysText) {
  EXPECT_EQ(shell_quote("runs/9x9"), "runs/9x9");
  EXPECT_EQ(shell_quote("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(one_line("a\nb\x1b[2J"), "a b [2J");
  EXPECT_EQ(to_utf8(std::string("\xff\xfe\xe9\0\x81\x78\x3d\xd8\x00\xde", 10)), "é碁😀");
}

}  // namespace
}  // namespace keima
