#include <spdlog/spdlog.h>

#include "app/console.h"
#include "app/networks.h"
#include "app/review/annotation.h"
#include "app/sgf_files.h"
#include "base/error.h"
#include "base/text.h"
#include "core/rules_text.h"
#include "core/sgf_cleaning.h"
#include "core/sgf_reader.h"
#include "core/sgf_writer.h"

namespace keima {
namespace {

constexpr size_t kMistakesPrinted = 3;

struct RecordToReview {
  SgfTree tree;
  SgfGame game;
};

// A fault in a file's last game should not cost the time of reviewing the others.
std::vector<RecordToReview> read_records(const Path& path, const CommandLine& line,
                                         const GameOptions& given) {
  std::vector<RecordToReview> records;
  read_sgf_trees(path, [&](const SgfTree& tree) {
    SgfGame game = read_main_line(tree);
    if (line.has("rules")) game.rules = given.rules;
    if (line.has("komi")) {
      game.komi = static_cast<float>(given.komi);
    } else {
      assume_missing_komi(game);
    }
    check_review_length(game);
    replay_as_recorded(game, rules_of(game), &game.warnings);
    for (const std::string& warning : game.warnings) spdlog::warn("{}: {}", path.string(), warning);
    records.push_back({cleaned(tree), std::move(game)});
  });
  return records;
}

void print_review(const Path& file, const Path& copy, Shape shape,
                  const std::vector<MoveReview>& moves, bool as_json) {
  const std::vector<MoveReview> mistakes = mistakes_of(moves);
  if (as_json) {
    nlohmann::json list = nlohmann::json::array();
    for (const MoveReview& move : mistakes) list.push_back(review_json(move, shape));
    return print_json({{"file", file.string()},
                       {"out", copy.string()},
                       {"moves", moves.size()},
                       {"mistakes", list}});
  }
  print_line(fmt::format("{}: {}, {}", one_line(copy.string()), counted(std::ssize(moves), "move"),
                         counted(std::ssize(mistakes), "mistake")));
  for (size_t i = 0; i < std::min(mistakes.size(), kMistakesPrinted); ++i)
    print_line("  " + mistake_text(mistakes[i], shape));
}

std::vector<MoveReview> review_with_progress(const SgfInput& input, const SgfGame& game,
                                             Engine& engine, const ReviewOptions& options,
                                             bool with_temperature) {
  ProgressLine progress;
  int reached = 0;
  const auto show = [&](const MoveReview& move) {
    reached = std::max(reached, move.number);
    progress.update([&] {
      return fmt::format("Move {} of {} in {}", reached, game.moves.size(),
                         one_line(input.name.string()));
    });
  };
  return review_game(game, engine, options,
                     {.with_temperature = with_temperature, .on_move = show});
}

void run_review(const CommandLine& line) {
  Settings settings;
  line.apply(settings);
  const Path out = line.required("out");
  const EngineOptions machine = settings.engine.resolved();
  Engine engine(evaluator_for_clients(chosen_network(line), machine, settings.play),
                for_study(settings.thinking(machine)));
  SgfFailures failures(line.has("json"));
  const std::vector<SgfInput> inputs = find_sgf_inputs(line.operands(), failures);
  SgfCopies copies(out, inputs);
  for (const SgfInput& input : inputs) {
    try {
      std::vector<RecordToReview> records = read_records(input.path, line, settings.game);
      const Path copy = copies.reserve(input);
      std::string text;
      std::vector<std::vector<MoveReview>> reviews;
      for (auto& [tree, game] : records) {
        reviews.push_back(
            review_with_progress(input, game, engine, settings.review, line.has("temperature")));
        const std::string terms = fmt::format(
            "Reviewed with the network {} at {}, {} rules and komi {}.", network_name(line),
            counted(settings.review.visits, "visit"), rules_text(rules_of(game)), game.komi);
        annotate(tree, game.shape, reviews.back(), terms);
        text += sgf_text(tree);
      }
      write_file(copy, text);
      for (size_t i = 0; i < records.size(); ++i)
        print_review(input.path, copy, records[i].game.shape, reviews[i], line.has("json"));
    } catch (const Error& error) {
      failures.add(input.path, error.what());
    }
  }
  failures.throw_if_any();
}

}  // namespace

Command review_command() {
  return {"review",
          "FILE...",
          "Find the mistakes in SGF games, and write annotated copies",
          "Every move of a main line gets a comment, and a mistake gets a better line as a "
          "variation.\n"
          "A folder stands for the SGF files under it. It goes on after a file that it cannot "
          "read,\nand then exits with 1.\n\n"
          "  keima review game.sgf --out reviewed\n"
          "  keima review games --out reviewed --net katago.bin.gz --visits 1000\n",
          with_engine_flags(
              {{"out", "DIR", "", "The folder for the copies, which keep their names"},
               net_flag(),
               {"visits", "N", "review.visits"},
               {"rules", "NAME", "game.rules", "The rules, in place of the record's"},
               {"komi", "K", "game.komi", "The komi, in place of the record's"},
               {"temperature", "", "", "Also note the size of the biggest move after each one"},
               json_flag()}),
          run_review};
}

}  // namespace keima
