#include "app/compare/trial.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "base/error.h"
#include "base/os/process.h"
#include "base/text.h"
#include "net/format/tensor_file.h"

namespace keima {
namespace {

constexpr size_t kMaxTrialNameBytes = 40;
constexpr size_t kMaxTrials = 100;

// It names a folder and a player.
void require_trial_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && name.size() <= kMaxTrialNameBytes && std::ranges::all_of(name, is_plain) &&
      std::isalnum(static_cast<unsigned char>(name.front())) != 0) {
    return;
  }
  throw UsageError(
      "--try needs NAME=FLAGS, where the name starts with a letter or digit and has at most {} of "
      "A-Z, a-z, 0-9, '.', '_' and '-', not '{}'",
      kMaxTrialNameBytes, one_line(name));
}

bool is_for_games_alone(std::string_view key) {
  return key.starts_with("play.") || key.starts_with("match.") || key == "engine.seed";
}

// A trial's own flags come after these, and so override them. The time is given with each job.
std::vector<std::string> shared_flags(const GivenSettings& given) {
  std::vector<std::string> flags;
  flags.reserve(given.configs.size() + given.values.size());
  for (const std::string& config : given.configs) flags.push_back("--config=" + config);
  for (const Assignment& setting : given.values) {
    if (!is_for_games_alone(setting.key) && setting.key != "train.minutes")
      flags.push_back(fmt::format("--set={}={}", setting.key, setting.value));
  }
  return flags;
}

void refuse_flags_of_compare(const CommandLine& own) {
  for (const char* flag : {"run", "rollback", "json", "help"}) {
    if (own.has(flag)) throw UsageError("--{} is not for a trial", flag);
  }
  for (const char* key : {"train.minutes", "train.generations", "engine.seed"}) {
    if (const Assignment* setting = own.settings().find(key)) {
      throw UsageError("{} is not for a trial, since all train for --minutes on the same seeds",
                       setting->name());
    }
  }
}

TrialSetup read_trial(const std::string& name, const std::string& own_flags,
                      const CommandLine& line) {
  TrialSetup trial = {
      .name = name, .flags = shared_flags(line.settings()), .settings = {}, .game = {}};
  std::ranges::copy(split_as_shell(own_flags), std::back_inserter(trial.flags));
  const Command train = train_command();
  const CommandLine own(train, trial.flags);
  refuse_flags_of_compare(own);
  const Settings settings(own.settings());
  trial.game = settings.game;

  RunSettings of_run = static_cast<const RunSettings&>(settings);
  of_run.train.minutes = Settings(line.settings()).train.minutes;
  of_run.train.generations = kNoLimit;
  Options options;
  of_run.declare(options);
  for (const Option& option : options.all()) {
    if (!is_for_games_alone(option.key) && !option.key.starts_with("distil."))
      trial.settings[option.key] = option.get();
  }
  const std::optional<std::string> parent = own.text("from");
  trial.settings["--from"] =
      parent ? fmt::format("{} ({})", *parent, checksum(named_network(*parent).tensors)) : "";
  return trial;
}

}  // namespace

std::vector<TrialSetup> chosen_trials(const CommandLine& line) {
  const std::vector<std::string> texts = line.all("try");
  if (texts.empty()) throw UsageError("compare needs --try NAME=FLAGS, once for each trial");
  if (texts.size() > kMaxTrials) throw UsageError("compare takes at most {} trials", kMaxTrials);
  std::vector<TrialSetup> trials;
  std::set<std::string> names;
  for (const std::string& text : texts) {
    const std::string name = text.substr(0, text.find('='));
    require_trial_name(name);
    // Some file systems ignore case.
    if (!names.insert(lower_case(name)).second)
      throw UsageError("two trials are named '{}'; give each a name of its own", name);
    try {
      trials.push_back(read_trial(name, text.substr(std::min(name.size() + 1, text.size())), line));
    } catch (const Error& error) {
      throw UsageError("the trial {}: {}", name, error.what());
    }
  }
  return trials;
}

std::vector<std::string> differing_keys(const std::vector<TrialSetup>& trials) {
  std::vector<std::string> keys;
  for (const auto& setting : trials.front().settings) {
    const auto differs = [&](const TrialSetup& trial) {
      return trial.settings.at(setting.first) != setting.second;
    };
    if (std::ranges::any_of(trials, differs)) keys.push_back(setting.first);
  }
  return keys;
}

}  // namespace keima
