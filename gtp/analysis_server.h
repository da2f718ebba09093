#pragma once

#include <iosfwd>

#include "base/line_reader.h"
#include "gtp/analysis_pool.h"

namespace keima {

struct ServerSettings {
  AnalysisOptions analysis;
  SearchOptions search;
  int threads = 1;
  int batch_size = 1;
  bool finishes_queries = true;  // At the end of the input.
};

// Answers KataGo's analysis protocol, a JSON object a line, until the input ends.
void serve_analysis(Evaluator& evaluator, const ServerSettings& settings, LineReader::Source source,
                    std::ostream& output);

}  // namespace keima
