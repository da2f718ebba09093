#include "gtp/analysis/server.h"

#include <chrono>
#include <cmath>
#include <thread>

#include "base/build_info.h"
#include "base/parallel.h"
#include "base/text.h"
#include "gtp/analysis/outbox.h"
#include "gtp/analysis/reply.h"

namespace keima {
namespace {

constexpr size_t kMaxLineBytes = 1 << 20;
constexpr int kMaxDepth = 16;
constexpr std::chrono::duration<double> kRoomPoll{0.01};
// Refusals and terminated turns add replies even while searching is paused.
constexpr int kUnreadAllowance = 4;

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
  Server(Evaluator& evaluator, const ServerSettings& settings)
      : settings_(settings),
        pool_(
            evaluator,
            {settings.search,
             settings.analysis.searches > 0 ? settings.analysis.searches : 2 * settings.threads,
             settings.batch_size, settings.seed},
            [this](const TurnAnalysis& found) { send(analysis_reply(found)); },
            [this] { return outbox_.is_full(); }),
        outbox_(settings.max_unread_bytes),
        senders_(1 + settings.threads) {}

  void read(const LineReader::Source& source) {
    as_sender([&] {
      LineReader input(
          [&](std::string& bytes, bool waits) { return !has_failed_ && source(bytes, waits); },
          kMaxLineBytes);
      while (const std::optional<std::string> line = input.next()) {
        wait_until([&] { return !outbox_.is_full(); });
        if (outbox_.waiting_bytes() > kUnreadAllowance * settings_.max_unread_bytes) give_up(input);
        answer(*line);
      }
      if (!settings_.finishes_queries) pool_.terminate({});
      pool_.close();
    });
  }

  void search() {
    as_sender([&] { pool_.work(); });
  }

  void write(std::ostream& output) {
    end_all_on_failure([&] { outbox_.write_to(output, [&] { pool_.wake(); }); });
  }

 private:
  void end_all_on_failure(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      has_failed_ = true;
      pool_.abandon();
      outbox_.close();
      throw;
    }
  }

  void as_sender(const std::function<void()>& work) {
    end_all_on_failure(work);
    if (--senders_ == 0) outbox_.close();
  }

  // Each turn that starts makes room for queries, and each line that is read makes room for
  // replies.
  int64_t progress() {
    return pool_.turns_started() + (outbox_.is_full() ? outbox_.lines_written() : 0);
  }

  // False if patience runs out first. It is not renewed until there is progress, and it is counted
  // in polls so that a suspended process loses none.
  bool wait_until(const std::function<bool()>& has_room) {
    for (; !has_room(); std::this_thread::sleep_for(kRoomPoll)) {
      if (const int64_t now = progress(); now != std::exchange(last_progress_, now))
        idle_seconds_ = 0;
      if (has_failed_ || idle_seconds_ >= settings_.patience_seconds) return false;
      idle_seconds_ += kRoomPoll.count();
    }
    return true;
  }

  // The rest of the input is drained, so that the client can finish writing and read what there is.
  [[noreturn]] void give_up(LineReader& input) {
    pool_.abandon();
    const int64_t unread = outbox_.waiting_bytes();
    int64_t dropped = 1;
    while (input.next()) ++dropped;
    throw Error("the client left {} bytes of replies unread, so its last {} lines were dropped",
                unread, dropped);
  }

  void answer(const std::string& line) {
    if (line.size() <= kMaxLineBytes && trim(line).empty()) return;
    Json failure;
    try {
      const Json json = parse_line(line);
      failure["id"] = json["id"];
      return json.contains("action") ? act(json) : enqueue(parse_query(json, settings_.analysis));
    } catch (const QueryError& error) {
      failure["field"] = error.field;
      failure["error"] = error.what();
    } catch (const Error& error) {
      failure["error"] = error.what();
    }
    send(failure);
  }

  void send(const Json& json) {
    outbox_.push(json.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void enqueue(Query query) {
    const int64_t room = settings_.max_queue_bytes - TurnQueue::bytes_of(query);
    if (room < 0 || !wait_until([&] { return pool_.waiting_bytes() <= room; })) {
      throw Error("the waiting queries may take {} MB, and there is no room for this one",
                  settings_.max_queue_bytes >> 20);
    }
    for (const auto& [field, warning] : std::exchange(query.warnings, {}))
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
    TurnFilter filter;
    if (!all) filter.id = id.get<std::string>();
    if (!turns.is_null()) {
      const auto is_turn = [](const Json& turn) {
        return turn.is_number() && turn == std::floor(turn.get<double>()) &&
               std::abs(turn.get<double>()) < 1e9;
      };
      if (!turns.is_array() || !std::ranges::all_of(turns, is_turn))
        throw QueryError("turnNumbers", "must be a list of whole numbers");
      filter.turns = turns.get<std::set<int>>();
    }
    pool_.terminate(filter);
  }

  const ServerSettings& settings_;
  AnalysisPool pool_;
  Outbox outbox_;
  std::atomic<int> senders_;
  std::atomic<bool> has_failed_ = false;
  int64_t last_progress_ = 0;
  double idle_seconds_ = 0;
};

}  // namespace

void serve_analysis(Evaluator& evaluator, const ServerSettings& settings,
                    const LineReader::Source& source, std::ostream& output) {
  Server server(evaluator, settings);
  run_parallel(2 + settings.threads, [&](int thread, const std::atomic<bool>&) {
    if (thread == 0) return server.read(source);
    thread == 1 ? server.write(output) : server.search();
  });
}

}  // namespace keima
