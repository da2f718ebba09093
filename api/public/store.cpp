#include "api/public/store.h"

#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/os/programs.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr int64_t kMaxRememberedBytes = 1 << 20;

std::optional<Path> find_networks_folder() {
  for (const auto& [variable, below] : {std::pair{"KEIMA_NETWORKS", ""},
                                        {"XDG_DATA_HOME", "/keima/networks"},
                                        {"HOME", "/.local/share/keima/networks"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0')
      return std::filesystem::absolute(std::string(folder) + below);
  }
  return std::nullopt;
}

Path remembered_path(Remembered what) {
  return networks_folder() / (what == Remembered::chosen ? "chosen.txt" : "best.txt");
}

// A service may have no home, or one that it cannot enter, and must still be able to play.
bool is_remembered(Remembered what) {
  std::error_code unreachable;
  return find_networks_folder() && std::filesystem::exists(remembered_path(what), unreachable);
}

}  // namespace

Path networks_folder() {
  const std::optional<Path> folder = find_networks_folder();
  if (!folder) throw Error("HOME is not set, so KEIMA_NETWORKS must name a folder for networks");
  return *folder;
}

Path installed_path(const PublicNetwork& network) { return networks_folder() / network.file_name; }

bool is_installed(const PublicNetwork& network) {
  std::error_code absent;
  return std::cmp_equal(std::filesystem::file_size(installed_path(network), absent), network.bytes);
}

bool is_intact(const PublicNetwork& network) {
  return is_installed(network) && sha256_of(installed_path(network)) == network.sha256;
}

std::optional<std::string> recall(Remembered what) {
  if (!is_remembered(what)) return std::nullopt;
  const std::string name(trim(read_file(remembered_path(what), kMaxRememberedBytes)));
  return name.empty() ? std::nullopt : std::optional(name);
}

void remember(Remembered what, const std::string& name) {
  make_folder(networks_folder());
  write_file(remembered_path(what), name + "\n");
}

void forget(Remembered what) {
  if (!is_remembered(what)) return;
  std::error_code error;
  std::filesystem::remove(remembered_path(what), error);
  if (error) throw Error("cannot delete {}: {}", remembered_path(what).string(), error.message());
}

}  // namespace keima
