#pragma once

#include <iosfwd>

#include "base/os/line_reader.h"
#include "engine/analysis/analysis_options.h"
#include "net/eval/evaluator.h"
#include "search/search_options.h"

namespace keima {

struct ServerSettings {
  AnalysisOptions analysis;
  SearchOptions search;
  int threads = 1;
  int batch_size = 1;
  bool finishes_queries = true;  // At the end of the input.
  uint64_t seed = 0;
  // Reading pauses while the waiting queries take this much memory, and searching pauses while so
  // many bytes of replies are unread.
  int64_t max_queue_bytes = 100 << 20;
  int64_t max_unread_bytes = 32 << 20;
  // If nothing moves for so long in such a pause, reading goes on and refuses the queries: a
  // terminate may lie behind them, or the client may not read until it has written everything.
  double patience_seconds = 10;
};

// Answers KataGo's analysis protocol, a JSON object a line, until the input ends. Throws if a reply
// cannot be written.
void serve_analysis(Evaluator& evaluator, const ServerSettings& settings,
                    const LineReader::Source& source, std::ostream& output);

}  // namespace keima
