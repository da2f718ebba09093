#include "base/files.h"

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
