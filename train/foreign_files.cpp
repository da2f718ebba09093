#include "train/foreign_files.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "train/report/report.h"
#include "train/run/lineage.h"
#include "train/run/repair.h"

namespace keima {
namespace {

constexpr const char* kReplacedFolder = "replaced";

}  // namespace

std::vector<Path> foreign_files(const RunFolder& run) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  if (!holds_run(run)) {
    files = {run.checkpoint(), run.latest(), run.metrics(), run.report()};
    for (const int generation : run.generations()) files.push_back(run.network(generation));
    // A run that was killed as it began has written these.
    if (!fs::exists(run.lock())) files.insert(files.end(), {run.log(), run.parent_window()});
  } else if (fs::is_regular_file(run.report()) && !is_report(run.report())) {
    files = {run.report()};
  }
  std::erase_if(files, [](const Path& file) { return !fs::exists(file); });
  return files;
}

void refuse_foreign_files(const RunFolder& run, const std::vector<Path>& files) {
  std::string names;
  for (const Path& file : files) names += (names.empty() ? "" : ", ") + file.string();
  const bool is_one = files.size() == 1;
  const bool has_network =
      std::ranges::find(files, run.latest()) != files.end() && published_totals(run.latest());
  throw Error("{} {} in the run's way. {}Choose another --run, or give --force to move {} to {}",
              names, is_one ? "exists, and is" : "exist, and are",
              has_network ? fmt::format("To train that network further, start a run elsewhere "
                                        "with --from {}. ",
                                        run.latest().string())
                          : "",
              is_one ? "it" : "them", (run.root() / kReplacedFolder).string());
}

void set_foreign_files_aside(const RunFolder& run, const std::vector<Path>& files) {
  Path aside;
  for (int number = 1; aside.empty() || std::filesystem::exists(aside); ++number)
    aside = run.root() / kReplacedFolder / fmt::format("{:04}", number);
  for (const Path& file : files) {
    const Path place = aside / file.lexically_relative(run.root());
    make_folder(place.parent_path());
    move_file(file, place);
    spdlog::info("Moved {} to {}", file.string(), place.string());
  }
}

}  // namespace keima
