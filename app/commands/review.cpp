#include <spdlog/spdlog.h>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/files/review_copy.h"
#include "app/files/sgf_files.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/build_info.h"
#include "base/os/system.h"
#include "base/random.h"
#include "base/text.h"
#include "core/rules_text.h"
#include "engine/review/annotation.h"
#include "net/format/tensor_file.h"
#include "records/sgf/cleaning.h"
#include "records/sgf/reader.h"

namespace keima {
namespace {

constexpr size_t kMistakesPrinted = 3;

// A fault in a file's last game should not cost the time of reviewing the others.
ReviewSources read_sources(const RecordFile& file, const CommandLine& line, const GameSpec& given) {
  ReviewSources sources;
  read_sgf_trees(file, [&](const SgfTree& tree) {
    SgfGame game = read_main_line(tree);
    if (line.settings().has("game.rules")) game.rules = given.rules;
    if (line.settings().has("game.komi")) {
      game.komi = static_cast<float>(given.komi);
    } else {
      assume_missing_komi(game);
    }
    check_review_length(game);
    replay_as_recorded(game, rules_of(game), &game.warnings);
    for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", file.name(), warning);
    sources.trees.push_back(cleaned(tree));
    sources.games.push_back(std::move(game));
  });
  return sources;
}

// Of all that decides a review. The machine is left out, so that another can go on with it.
uint64_t terms_key(const CommandLine& line, const Settings& settings, const Model& network) {
  std::string terms = fmt::format("{} {} {} {} {}", version(), checksum(network.tensors),
                                  line.settings().has("game.rules"),
                                  line.settings().has("game.komi"), line.has("temperature"));
  for (const Option& option : settings.options.all()) {
    if (!option.key.starts_with("engine.") || option.key == "engine.seed")
      terms += " " + option.get();
  }
  return hash_text(terms);
}

ReviewFindings findings_of(const std::vector<MoveReview>& moves, Shape shape) {
  ReviewFindings findings;
  for (const MoveReview& move : mistakes_of(moves)) {
    findings.mistakes.push_back(review_json(move, shape));
    if (findings.worst.size() < kMistakesPrinted)
      findings.worst.push_back(mistake_text(move, shape));
  }
  return findings;
}

class RecordReviewer {
 public:
  RecordReviewer(const CommandLine& line, const Settings& settings, const Model& network,
                 const EngineOptions& machine)
      : line_(line),
        settings_(settings),
        terms_(terms_key(line, settings, network)),
        engine_(playing_evaluator(network, machine, settings.play),
                for_study(settings.player_settings(machine))) {}

  // A game's findings are printed once they are in the copy.
  void review(const SgfInput& input, const RecordFile& file, SgfCopies& copies) {
    ReviewSources sources = read_sources(file, line_, settings_.game);
    ReviewCopy copy(copies.reserve(input, file), sources, terms_, line_.has("force"));
    size_t done = 0;
    size_t printed = 0;
    const auto save_and_print = [&] {
      copy.save();
      for (; printed < done; ++printed)
        print(file, copy.path(), sources.games[printed], *copy.findings(printed));
    };
    for (; done < sources.games.size(); ++done) {
      if (copy.findings(done)) continue;
      if (copy.is_save_due()) save_and_print();
      const SgfGame& game = sources.games[done];
      const std::vector<MoveReview> moves = review_moves(file, game);
      if (stop_requested()) break;
      SgfTree& tree = sources.trees[done];
      annotate(tree, game.shape, moves, terms_text(game));
      copy.add(done, std::move(tree), findings_of(moves, game.shape));
    }
    save_and_print();
    games_ += std::ssize(sources.games);
    for (size_t game = 0; game < sources.games.size(); ++game)
      reviewed_ += copy.findings(game) ? 1 : 0;
  }

  // After a stop, the games that are left are only counted.
  void pass_over(const RecordFile& file) {
    read_sgf_trees(file, [&](const SgfTree&) { ++games_; });
  }

  void throw_if_games_remain() const {
    if (reviewed_ == games_) return;
    // A failure of the output may be what stopped it.
    require_output_written();
    throw Error("stopped: {} of {} games were reviewed, and the same command goes on from there",
                reviewed_, games_);
  }

 private:
  std::vector<MoveReview> review_moves(const RecordFile& file, const SgfGame& game) {
    ProgressLine progress;
    const Stopwatch clock;
    int reached = 0;
    const auto show = [&](const MoveReview& move) {
      reached = std::max(reached, move.number);
      progress.update([&] {
        const Path name = file.member.empty() ? file.path : Path(file.member);
        const auto moves_left = static_cast<double>(std::ssize(game.moves) - reached);
        return fmt::format("Move {} of {}, about {} left, in {}", reached, game.moves.size(),
                           clock_text(moves_left * clock.seconds() / reached),
                           one_line(name.filename().string()));
      });
    };
    return review_game(game, engine_, settings_.review,
                       {.with_temperature = line_.has("temperature"),
                        .on_move = show,
                        .should_stop = stop_requested});
  }

  std::string terms_text(const SgfGame& game) const {
    return review_terms(network_name_, settings_.review.visits, game);
  }

  void print(const RecordFile& file, const Path& copy, const SgfGame& game,
             const ReviewFindings& findings) const {
    if (line_.has("json")) {
      nlohmann::ordered_json json = {{"file", file.path.string()},
                                     {"out", copy.string()},
                                     {"moves", game.moves.size()},
                                     {"mistakes", findings.mistakes}};
      if (!file.member.empty()) json["member"] = file.member;
      return print_json(json);
    }
    print_line(fmt::format("{}: {}, {}", one_line(copy.string()),
                           counted(std::ssize(game.moves), "move"),
                           counted(std::ssize(findings.mistakes), "mistake")));
    for (const std::string& mistake : findings.worst) print_line("  " + one_line(mistake));
  }

  const CommandLine& line_;
  const Settings& settings_;
  std::string network_name_ = network_name(line_);
  uint64_t terms_;
  Player engine_;
  int64_t games_ = 0;
  int64_t reviewed_ = 0;
};

void run_review(const CommandLine& line) {
  Settings settings(line.settings(),
                    {"engine", "game.rules", "game.komi", "search", "review.visits",
                     "review.mistake_cost", "analysis.width", "play.seconds", "play.exact_endgames",
                     "play.komi_reach", "play.playout_advantage", "play.batch_size"});
  const CopyFolder out{line.required("out"), ReviewCopy::kPurpose};
  const EngineOptions machine = settings.engine.resolved();
  fit_default_visits(line, machine, settings);
  RecordReviewer reviewer(line, settings, playing_network(line), machine);
  SgfFailures failures(line.has("json"));
  const std::vector<SgfInput> inputs = find_sgf_inputs(line.operands(), out, failures);
  SgfCopies copies(out.path, inputs);
  catch_stop_signals();
  for (const SgfInput& input : inputs) {
    for_each_record(input, failures, [&](const RecordFile& file) {
      stop_requested() ? reviewer.pass_over(file) : reviewer.review(input, file, copies);
    });
  }
  reviewer.throw_if_games_remain();
  failures.throw_if_any();
}

}  // namespace

Command review_command() {
  return {"review",
          "FILE...",
          "Find the mistakes in SGF games, and write annotated copies",
          "Every move of a main line gets a comment, and a mistake gets a better line as a "
          "variation.\n"
          "A folder stands for the game records under it. It goes on after a file that it cannot "
          "read,\nand then exits with 1. After a stop, the same command reviews the games that are "
          "left.\n\n"
          "  keima review game.sgf --out reviewed\n"
          "  keima review games --out reviewed --net katago.bin.gz --visits 1000\n",
          with_engine_flags(
              {{"out", "DIR", "", "The folder for the copies, which keep their names"},
               playing_net_flag(),
               {"visits", "N", "review.visits"},
               {"rules", "NAME", "game.rules", "The rules, in place of the record's"},
               {"komi", "K", "game.komi", "The komi, in place of the record's"},
               {"temperature", "", "", "Also note the size of the biggest move after each one"},
               force_flag(),
               json_flag()}),
          run_review};
}

}  // namespace keima
