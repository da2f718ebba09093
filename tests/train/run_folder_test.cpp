#include "train/run/run_folder.h"

#include "tests/support/scratch.h"

namespace keima {
namespace {

TEST(RunFolder, APathFromBeforeTheFolderWasMadeAnewIsNotWritten) {
  const ScratchFolder scratch;
  const RunFolder folder(scratch / "run");
  const LearnerLock lock(folder);
  const RunFolder run = folder.tied_to(folder.lock());
  const Path checkpoint = run.checkpoint();
  write_file(checkpoint, "old");

  std::filesystem::remove_all(folder.root());
  const LearnerLock other(folder);
  AppendFile(checkpoint).write("new");
  EXPECT_TRUE(fails_with("removed or replaced", [&] { write_file(checkpoint, "old"); }));
  EXPECT_EQ(read_file(checkpoint, 100), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.root()), {}), 2);
  write_file(scratch / "run-2", "elsewhere");
}

}  // namespace
}  // namespace keima
