#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>

#include "app/commands/commands.h"
#include "app/output/console.h"
#include "base/build_info.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/text.h"
#include "net/contact/child.h"

namespace keima {
namespace {

std::string overview(const std::vector<Command>& commands, const std::string& group) {
  std::string text =
      "Keima is a Go engine that learns from self-play.\n\nUsage:\n  keima COMMAND [FLAG...]\n\n";
  for (const Command& command : commands) {
    if (!command.name.starts_with(group)) continue;
    text += fmt::format("  {:10} {}\n", command.name, command.summary);
  }
  return text + "\n`keima COMMAND --help` describes a command.\n";
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

void run_command(const Command& command, const CommandLine& line) {
  // A client's clock does not stop with us, and a benchmark must count all of its time.
  constexpr std::array<std::string_view, 4> kInRealTime = {"gtp", "analysis", "serve", "bench"};
  std::optional<SuspensionWatch> watch;
  if (std::ranges::count(kInRealTime, command.name) == 0) watch.emplace();
  command.run(line);
}

void dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = {
      train_command(),    serve_command(),   review_command(),    gtp_command(),
      analysis_command(), match_command(),   rate_command(),      compare_command(),
      endgame_command(),  solve_command(),   duplicate_command(), selfplay_command(),
      learn_command(),    games_command(),   sgf_command(),       net_list_command(),
      net_get_command(),  net_use_command(), net_new_command(),   net_info_command(),
      net_eval_command(), bench_command(),   devices_command(),   options_command()};
  if (words.empty()) throw UsageError("no command was given; `keima --help` lists them");
  if (words[0] == "--version") return print_line(fmt::format("Keima {} ({})", version(), commit()));
  if (words[0] == kServeTrialsArgument) return serve_trials();
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  std::vector<std::string> names;
  for (const Command& command : commands) {
    const std::vector<std::string> name = split_words(command.name);
    names.push_back(command.name);
    if (words.size() < name.size() || !std::equal(name.begin(), name.end(), words.begin()))
      continue;
    const CommandLine line(command, {words.begin() + std::ssize(name), words.end()});
    return line.has("help") ? print_line(trim(help_text(command))) : run_command(command, line);
  }
  const bool is_group = words[0] == "net";
  if (asks_for_help(words[0]) || (is_group && asks_for_help(words.back()))) {
    return print_line(trim(overview(commands, is_group ? words[0] : "")));
  }
  const std::string name = is_group && words.size() > 1 ? words[0] + " " + words[1] : words[0];
  const std::string hint = suggestion(name, names);
  throw UsageError("unknown command '{}'{}", name, hint.empty() ? "; see `keima --help`" : hint);
}

int fail(const char* cause, int status) {
  spdlog::error("{}", cause);
  return status;
}

}  // namespace
}  // namespace keima

int main(int argc, char** argv) {
  try {
    keima::reserve_standard_streams();
    keima::start_logging();
    keima::set_trial_program(keima::executable_path());
    keima::dispatch({argv + 1, argv + argc});
    keima::require_output_written();
    return 0;
  } catch (const keima::UsageError& error) {
    return keima::fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return keima::fail("out of memory", 1);
  } catch (const std::exception& error) {
    return keima::fail(error.what(), 1);
  }
}
