#pragma once

#include <thread>
#include <utility>

#include "gtp/analysis/server.h"
#include "tests/support/evaluators.h"
#include "tests/support/gtp_session.h"
#include "variants/playing.h"

// Each takes any bytes, and gives what the engine wrote. Mutation tests and fuzzers share them.
namespace keima {

inline std::string exercise_gtp(std::string_view bytes) {
  // These would touch files, or lift the limits that keep an input quick.
  for (const char* word : {"sgf", "-param"}) {
    std::string plain(bytes);
    std::erase_if(plain, [](unsigned char c) { return c < ' ' || c == 127; });
    if (plain.find(word) != std::string::npos) return "";
  }
  PlayerSettings settings;
  settings.play.visits = 4;
  settings.clock_lifts_visits = false;
  settings.search.tree_mb = 1;
  settings.count_seconds = 0.002;
  settings.play.seconds = 0.002;
  settings.make_adviser = adviser_factory({.exact_endgames = false});
  return Conversation(std::make_unique<HashEvaluator>(), settings,
                      Position(Shape{5, 5}, rules_named("chinese"), 7))
      .talk(std::string(bytes));
}

inline std::string exercise_analysis(std::string_view bytes) {
  HashEvaluator evaluator;
  std::ostringstream output;
  // The input ends a moment later, which stops whatever is still being searched.
  const auto source = [&, is_first = true](std::string& into, bool /*waits*/) mutable {
    if (std::exchange(is_first, false)) return !into.append(bytes).append("\n").empty();
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    return false;
  };
  serve_analysis(
      evaluator,
      {.analysis = {.visits = 4}, .search = {}, .batch_size = 2, .finishes_queries = false}, source,
      output);
  return output.str();
}

}  // namespace keima
