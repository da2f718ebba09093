#include <fmt/format.h>

#include <utility>

#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/output/console.h"

namespace keima {
namespace {

void run_options(const CommandLine& /*line*/) {
  const Settings defaults;
  print_line(
      "# Settings\n\n"
      "`keima options` writes this page. A key `section.name` is `name` under `[section]` in a\n"
      "`--config` file, or `--set section.name=VALUE`. Flags win over `--set`, that over\n"
      "`--config`, and that over a run's own `config.toml`.");
  std::string section;
  for (const Option& option : defaults.options.all()) {
    const std::string own_section = option.key.substr(0, option.key.find('.'));
    if (std::exchange(section, own_section) != own_section) {
      print_line(fmt::format("\n## {}\n\n| Key | Default | Allowed | Meaning |\n|---|---|---|---|",
                             section));
    }
    print_line(fmt::format("| `{}` | {} | {} | {} |", option.key, option.get(), option.allowed,
                           option.help));
  }
}

}  // namespace

Command options_command() {
  return {"options",           "", "List every setting, with its default and range",
          "  keima options\n", {}, run_options};
}

}  // namespace keima
