#include "api/public/download.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <regex>
#include <system_error>
#include <thread>

#include "api/public/store.h"
#include "base/error.h"
#include "base/os/programs.h"
#include "base/os/system.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
// Enough to get past the blank lines before a web page's first tag.
constexpr size_t kOpeningBytes = 256;

void require_gzip(std::string_view opening) {
  if (opening.starts_with(kGzipMagic)) return;
  if (opening.empty()) throw Error("the reply is empty");
  if (trim(to_utf8(opening)).starts_with('<'))
    throw Error("the reply is a web page, such as a login or an error page, and not a network");
  throw Error("the reply is not a network, since it is no gzip file");
}

// Fills the partial file of one network. Its user holds that network's lock.
class Download {
 public:
  Download(const PublicNetwork& network, const std::string& url,
           const std::function<void(int64_t)>& on_progress)
      : network_(network),
        url_(url),
        on_progress_(on_progress),
        part_(installed_path(network).concat(".part")) {}

  int64_t bytes_kept() const {
    std::error_code absent;
    const auto size = static_cast<int64_t>(std::filesystem::file_size(part_, absent));
    return absent ? 0 : size;
  }

  void run() {
    if (bytes_kept() == 0 || !resume()) start_afresh();
    AppendFile{part_}.sync();
    std::filesystem::rename(part_, installed_path(network_));
  }

 private:
  // False if the bytes that were kept are of no use with this source.
  bool resume() {
    const int64_t offset = bytes_kept();
    try {
      if (offset < network_.bytes) {
        spdlog::info("Resuming after {} of {} bytes", offset, network_.bytes);
        transfer(offset);
        if (bytes_kept() == offset) throw CannotResumeError("the source has no more bytes");
      }
      verify();
      return true;
    } catch (const CannotResumeError&) {
      spdlog::info("Starting again, since the source cannot resume");
    } catch (const DamageError&) {
      spdlog::info("Starting again, since the bytes from before do not fit the rest");
    }
    return false;
  }

  void start_afresh() {
    transfer(0);
    verify();
  }

  // A transfer from the start replaces the kept bytes only once it looks like a network, so that a
  // hotel's login page does not cost half a download.
  void transfer(int64_t offset) {
    std::optional<AppendFile> file;
    if (offset > 0) file.emplace(part_);
    std::string held;
    int64_t size = offset;
    const auto store = [&] {
      if (!file) {
        require_gzip(held);
        discard();
        file.emplace(part_);
      }
      size += std::ssize(held);
      if (size > network_.bytes) refuse_as_too_long();
      file->write(held);
      held.clear();
      on_progress_(size);
    };
    read_url(url_, offset, [&](std::string_view bytes) {
      held += bytes;
      if (file || held.size() >= kOpeningBytes) store();
      if (stop_requested()) throw Error("it was interrupted");
    });
    store();
  }

  void verify() const {
    if (bytes_kept() < network_.bytes)
      throw Error("it was cut short, unless the source holds a smaller file");
    const std::string sha256 = sha256_of(part_);
    if (sha256 == network_.sha256) return;
    discard();
    throw DamageError("it has been altered: its SHA-256 is {}, and should be {}", sha256,
                      network_.sha256);
  }

  [[noreturn]] void refuse_as_too_long() const {
    discard();
    throw DamageError("it is longer than the {} bytes that it should have", network_.bytes);
  }

  void discard() const { std::filesystem::remove(part_); }

  const PublicNetwork& network_;
  const std::string& url_;
  const std::function<void(int64_t)>& on_progress_;
  Path part_;
};

void wait_for_turn(const FileLock& lock, std::string_view name) {
  spdlog::info("Waiting for another process, which is fetching {}", name);
  while (!lock.try_lock()) {
    if (stop_requested()) throw Error("interrupted while another process was fetching {}", name);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

std::string download_url(const PublicNetwork& network, const std::optional<std::string>& source) {
  std::string url = source.value_or(std::string(network.folder_url));
  const size_t mark = url.find("://");
  const std::string scheme = lower_case(url.substr(0, mark));
  if (mark == std::string::npos || (scheme != "https" && scheme != "http" && scheme != "file"))
    throw UsageError("a source starts with https://, http:// or file://, unlike '{}'", url);
  // A folder's name may have spaces, which people write either way.
  const std::string place = std::regex_replace(url.substr(mark + 3), std::regex("%20"), " ");
  url = std::regex_replace(url, std::regex(" "), "%20");
  std::error_code unreadable;
  const bool is_folder = scheme == "file" && std::filesystem::is_directory(place, unreadable);
  if (place.find('/') == std::string::npos || (is_folder && !url.ends_with('/'))) url += '/';
  if (url.ends_with('/')) url += network.file_name;
  return url;
}

bool install_network(const PublicNetwork& network, const std::string& url,
                     const std::function<void(int64_t)>& on_progress) {
  // This comes before the lock, so that a folder which is complete may be read-only.
  if (is_intact(network)) return false;
  make_folder(networks_folder());
  const FileLock lock(networks_folder() / fmt::format(".{}.lock", network.name));
  if (!lock.try_lock()) wait_for_turn(lock, network.name);
  if (is_intact(network)) return false;

  if (std::filesystem::exists(installed_path(network)))
    spdlog::warn("{} is damaged, and will be replaced", installed_path(network).string());
  spdlog::info("Fetching {} ({:.1f} MB) from {}", network.name,
               static_cast<double>(network.bytes) / 1e6, url);
  spdlog::info("It is the work of KataGo's authors. Its licence is {}: {}", network.licence.name,
               network.licence.url);
  Download download(network, url, on_progress);
  try {
    download.run();
  } catch (const std::runtime_error& error) {
    const int64_t kept = download.bytes_kept();
    throw Error("cannot fetch {} from {}: {}{}", network.name, url, error.what(),
                kept == 0 ? ""
                          : fmt::format("; the same command resumes after {} of {} bytes", kept,
                                        network.bytes));
  }
  return true;
}

}  // namespace keima
