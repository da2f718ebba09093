#include "gtp/commands/commands.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/build_info.h"
#include "base/error.h"
#include "base/os/system.h"

namespace keima {
namespace {

const std::vector<GtpCommand>& commands();

const GtpCommand* find_command(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &GtpCommand::name);
  return found == commands().end() ? nullptr : &*found;
}

std::string nothing(Session& /*session*/, Arguments /*arguments*/) { return ""; }

std::string protocol_version(Session& /*session*/, Arguments /*arguments*/) { return "2"; }

std::string engine_name(Session& session, Arguments /*arguments*/) { return session.options.name; }

std::string engine_version(Session& session, Arguments /*arguments*/) {
  const std::string& given = session.options.version;
  return given.empty() ? version() : given;
}

std::string known_command(Session& /*session*/, Arguments arguments) {
  return find_command(arguments[0]) != nullptr ? "true" : "false";
}

std::string list_commands(Session& /*session*/, Arguments /*arguments*/) {
  std::vector<std::string_view> names;
  for (const GtpCommand& command : commands()) names.push_back(command.name);
  return fmt::format("{}", fmt::join(names, "\n"));
}

std::string cputime(Session& /*session*/, Arguments /*arguments*/) {
  return fmt::format("{:.3f}", cpu_seconds());
}

const std::vector<GtpCommand>& commands() {
  static const std::vector<GtpCommand> all = [] {
    std::vector<GtpCommand> list = {
        {"protocol_version", 0, 0, protocol_version},
        {"name", 0, 0, engine_name},
        {"version", 0, 0, engine_version},
        {"known_command", 1, 1, known_command},
        {"list_commands", 0, 0, list_commands},
        {"quit", 0, 0, nothing},
        {"cputime", 0, 0, cputime},
        // Knowing it tells GoGui that "# interrupt" will be heeded.
        {"gogui-interrupt", 0, 0, nothing},
    };
    for (const auto group : {board_commands(), play_commands(), clock_commands(), coupon_commands(),
                             analysis_commands(), setting_commands()})
      list.insert(list.end(), group.begin(), group.end());
    return list;
  }();
  return all;
}

}  // namespace

std::string run_gtp_command(Session& session, std::string_view name, Arguments arguments) {
  const GtpCommand* command = find_command(name);
  if (command == nullptr) throw Error("unknown command");
  if (arguments.size() < command->min_arguments || arguments.size() > command->max_arguments) {
    throw Error("syntax error: wrong number of arguments for {}", name);
  }
  return command->run(session, arguments);
}

}  // namespace keima
