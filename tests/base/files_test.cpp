#include "base/os/files.h"

#include "base/parallel.h"
#include "tests/support/scratch.h"

namespace keima {
namespace {

TEST(Files, AWriteReplacesTheFileAndLeavesNothingElse) {
  const ScratchFolder folder;
  write_file(folder / "a", "first and longer");
  write_file(folder / "a", "second");
  EXPECT_EQ(read_file(folder / "a", 100), "second");
  EXPECT_EQ(read_part(folder / "a", 3, 100), "ond");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, AWriteKeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  make_folder(folder / "real");
  fs::create_symlink("real/a", folder / "link");
  write_file(folder / "link", "first");
  fs::permissions(folder / "real/a", fs::perms::owner_all);
  write_file(folder / "link", "second");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "real/a", 100), "second");
  EXPECT_EQ(fs::status(folder / "real/a").permissions(), fs::perms::owner_all);
  fs::create_symlink("loop", folder / "loop");
  EXPECT_TRUE(fails_with("form a loop", [&] { write_file(folder / "loop", ""); }));
}

TEST(Files, OnlyKeimasTemporaryFilesAreRemoved) {
  const ScratchFolder folder;
  for (const char* name : {".a.123.keima.tmp", ".notes.2024.tmp", "b.tmp"})
    write_file(folder / name, "", Sync::later);
  remove_temporary_files(folder.path());
  EXPECT_FALSE(exists(folder / ".a.123.keima.tmp"));
  EXPECT_TRUE(exists(folder / ".notes.2024.tmp"));
  EXPECT_TRUE(exists(folder / "b.tmp"));
}

TEST(Files, AListFollowsLinksAndHasEachFileOnce) {
  const ScratchFolder folder;
  make_folder(folder / "root/own");
  make_folder(folder / "other");
  for (const char* name : {"root/own/a.sgf", "other/b.SGF", "other/._b.sgf", "outside.sgf"})
    write_file(folder / name, "", Sync::later);
  for (const auto& [link, target] : {std::pair("root/alias", "own"),
                                     {"root/alias.sgf", "own/a.sgf"},
                                     {"root/linked", "../other"},
                                     {"root/linked again", "../other"},
                                     {"root/up", ".."},
                                     {"root/broken.sgf", "absent"},
                                     {"other/back", "../root"}}) {
    std::filesystem::create_symlink(target, folder / link);
  }
  EXPECT_EQ(list_files(folder / "root/", ".sgf"),
            (std::vector{folder / "root/linked/b.SGF", folder / "root/own/a.sgf"}));
}

TEST(Files, FailuresNameTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_TRUE(fails_with("absent: No such file", [&] { read_file(folder / "absent", 1); }));
  EXPECT_TRUE(fails_with("no/file: No such file", [&] { write_file(folder / "no/file", ""); }));
  EXPECT_TRUE(fails_with("not a regular file", [&] { write_file(folder.path(), ""); }));
  write_file(folder / "long", "12345");
  EXPECT_TRUE(fails_with("larger than the limit", [&] { read_file(folder / "long", 4); }));
}

TEST(Files, ALockHasOneHolderAtATime) {
  const ScratchFolder folder;
  const FileLock second(folder / "lock");
  {
    const FileLock first(folder / "lock");
    EXPECT_TRUE(first.try_lock());
    EXPECT_FALSE(second.try_lock());
  }
  EXPECT_TRUE(second.try_lock());
}

TEST(Parallel, AFailureStopsTheOthersAndReachesTheCaller) {
  EXPECT_TRUE(fails_with("thread 2", [] {
    run_parallel(3, [](int index, const std::atomic<bool>& failed) {
      if (index == 2) throw Error("thread {}", index);
      while (!failed) std::this_thread::yield();
    });
  }));
}

}  // namespace
}  // namespace keima
