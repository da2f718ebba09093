#include <fmt/ranges.h>

#include "api/networks.h"
#include "api/settings.h"
#include "app/commands/commands.h"
#include "app/files/problem_file.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "core/notation.h"
#include "core/variants/coupons.h"
#include "variants/exact_endgames.h"

namespace keima {
namespace {

std::string region_text(const nlohmann::ordered_json& region) {
  const auto word = [](const nlohmann::ordered_json& value) {
    return value.is_null() ? "none" : value.get<std::string>();
  };
  const std::string points =
      fmt::to_string(fmt::join(region["points"].get<std::vector<std::string>>(), " "));
  if (region["status"] != "solved") {
    return fmt::format("{}\n  Unsolved: {}", points,
                       region["status"] == "hard_ko" ? "its value depends on who wins a ko"
                                                     : "it is past the limit of its search");
  }
  std::string kind = word(region["kind"]);
  if (kind.ends_with("sente")) kind = kind.starts_with("black") ? "Black's sente" : "White's sente";
  return fmt::format("{}\n  Temperature {}, mean {}, {}. Black plays {}, White {}. Safety: {}{}",
                     points, word(region["temperature"]), word(region["mean"]), kind,
                     word(region["best"]["black"]), word(region["best"]["white"]),
                     word(region["safety"]),
                     region["chilled"].is_null() ? "" : "\n  Chilled: " + word(region["chilled"]));
}

void print_endgame(const Position& position, const nlohmann::ordered_json& json) {
  print_line(board_text(position.board()) + "\n");
  for (const auto& region : json["regions"]) print_line(region_text(region));
  const auto word = [&](const char* key) { return json[key].get<std::string>(); };
  print_line(fmt::format("Settled points, prisoners and komi: {}. Safety: {}", word("settled"),
                         word("safety")));
  if (json["mean"].is_null()) {
    print_line("The whole is unsolved, as a part of it is.");
  } else {
    print_line(fmt::format(
        "Mean {}, temperature {}. {} plays {}{}", word("mean"), word("temperature"),
        position.to_move() == Color::black ? "Black" : "White", word("move"),
        json["result"].is_null() ? ""
                                 : ", and with perfect play Black's lead is " + word("result")));
  }
  if (!json["forcible"].empty()) {
    print_line(fmt::format("These values are not exact, as marked stones can be forced: {}",
                           fmt::join(json["forcible"].get<std::vector<std::string>>(), " ")));
  }
  if (json["safety"] == "network")
    print_line("All that rests on the network's view of which stones are safe.");
}

void value_endgame(const CommandLine& line, const Settings& settings, Evaluator& evaluator,
                   const ProblemFile& problem) {
  Position position = replay_as_recorded(problem.game, rules_named("japanese"));
  if (line.settings().has("match.coupons")) {
    // Those that the record's players have taken stay theirs.
    position.set_rules(position.rules(),
                       position.komi() - static_cast<float>(coupons_of(position).lead()));
    set_coupons(position, settings.match.coupon_rules());
  }
  SafetyAdvice advice = line.has("no-network") ? SafetyAdvice() : advice_from(evaluator, position);
  advice.marked = marked_stones(problem.nodes.back(), position.board());
  for (const Move stone : named_stones(line, position.board())) advice.marked.push_back(stone);
  EndgameAnalyser analyser(settings.review.endgame_nodes);
  const Endgame endgame = analyser.analyse(position, advice);
  nlohmann::ordered_json json = endgame_json(position, endgame, analyser.table());
  json["game"] = problem.number;
  line.has("json") ? print_json(json) : print_endgame(position, json);
}

void run_endgame(const CommandLine& line) {
  const Settings settings(line.settings(),
                          {"engine", "review.endgame_nodes", "match.coupons", "play.komi_reach"});
  const auto evaluator =
      playing_evaluator(playing_network(line), settings.engine.resolved(), settings.play);
  for_each_problem(line, false, [&](const ProblemFile& problem) {
    value_endgame(line, settings, *evaluator, problem);
  });
}

}  // namespace

Command endgame_command() {
  return {"endgame",
          "FILE",
          "Work out the exact value of each part of an endgame",
          "It takes the end of each game's main line, and counts by Japanese rules. Stones with "
          "a\nmark on them are taken as safe. Values are Black's.\n\n"
          "  keima endgame problem.sgf\n"
          "  keima endgame game.sgf --move 51 --coupons 4,0.5\n",
          with_engine_flags({move_flag(),
                             {"coupons", "T,D", "match.coupons"},
                             safe_flag(),
                             {"no-network", "", "", "Trust only proofs and marks"},
                             {"nodes", "N", "review.endgame_nodes"},
                             playing_net_flag(),
                             json_flag()}),
          run_endgame};
}

}  // namespace keima
