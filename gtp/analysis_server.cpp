#include "gtp/analysis_server.h"

#include <ostream>

#include "base/build_info.h"
#include "base/parallel.h"
#include "base/text.h"

namespace keima {
namespace {

constexpr size_t kMaxLineBytes = 1 << 20;
constexpr int kMaxDepth = 16;

Json parse_line(const std::string& line) {
  if (line.size() > kMaxLineBytes) throw Error("the line is over {} bytes", kMaxLineBytes);
  // Copying and printing JSON recurse.
  const auto check_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) throw Error("the query is nested over {} deep", kMaxDepth);
    return true;
  };
  try {
    Json json = Json::parse(line, check_depth);
    if (!json.is_object()) throw Error("a query must be a JSON object");
    if (!json.contains("id") || !json["id"].is_string())
      throw QueryError("id", "a query needs an id that is a string");
    return json;
  } catch (const Json::exception& error) {
    throw Error("could not parse the line as JSON: {}",
                std::string_view(error.what()).substr(0, 200));
  }
}

class Server {
 public:
  Server(Evaluator& evaluator, const ServerSettings& settings, std::ostream& output)
      : defaults_(settings.analysis),
        output_(output),
        pool_(evaluator,
              {settings.search, defaults_.searches > 0 ? defaults_.searches : 2 * settings.threads,
               settings.batch_size},
              [this](const Json& json) { send(json); }) {}

  AnalysisPool& pool() { return pool_; }

  void answer(const std::string& line) {
    if (line.size() <= kMaxLineBytes && trim(line).empty()) return;
    Json failure;
    try {
      const Json json = parse_line(line);
      failure["id"] = json["id"];
      return json.contains("action") ? act(json) : enqueue(parse_query(json, defaults_));
    } catch (const QueryError& error) {
      failure["field"] = error.field;
      failure["error"] = error.what();
    } catch (const Error& error) {
      failure["error"] = error.what();
    }
    send(failure);
  }

 private:
  void send(const Json& json) {
    const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
    const std::scoped_lock lock(output_mutex_);
    output_ << text << '\n' << std::flush;
  }

  void enqueue(Query query) {
    for (const auto& [field, warning] : query.warnings)
      send({{"id", query.id}, {"field", field}, {"warning", warning}});
    pool_.add(std::move(query));
  }

  void act(Json json) {
    const Json action = json["action"];
    if (action == "query_version") {
      json["version"] = version();
      json["git_hash"] = commit();
    } else if (action == "clear_cache") {
      pool_.clear_cache();
    } else if (action == "terminate" || action == "terminate_all") {
      terminate(json, action == "terminate_all");
    } else {
      throw QueryError("action", "must be query_version, clear_cache, terminate or terminate_all");
    }
    send(json);
  }

  void terminate(const Json& json, bool all) {
    const Json id = json.value("terminateId", Json());
    const Json turns = json.value("turnNumbers", Json());
    if (!all && !id.is_string()) throw QueryError("terminateId", "must be a string");
    if (!turns.is_null() && !turns.is_array()) throw QueryError("turnNumbers", "must be a list");
    pool_.terminate([&](const Query& query, int turn) {
      return (all || id == query.id) &&
             (turns.is_null() || std::ranges::count(turns, Json(turn)) > 0);
    });
  }

  AnalysisOptions defaults_;
  std::ostream& output_;
  std::mutex output_mutex_;
  AnalysisPool pool_;
};

}  // namespace

void serve_analysis(Evaluator& evaluator, const ServerSettings& settings, LineReader::Source source,
                    std::ostream& output) {
  Server server(evaluator, settings, output);
  run_parallel(1 + settings.threads, [&](int thread, const std::atomic<bool>& failed) {
    if (thread > 0) return server.pool().work();
    LineReader input(
        [&](std::string& bytes, bool waits) { return !failed && source(bytes, waits); },
        kMaxLineBytes);
    const auto end = [&](bool finishes) {
      if (!finishes) server.pool().terminate([](const Query&, int) { return true; });
      server.pool().close();
    };
    try {
      while (const std::optional<std::string> line = input.next()) server.answer(*line);
    } catch (...) {
      end(false);
      throw;
    }
    end(settings.finishes_queries);
  });
}

}  // namespace keima
