#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "api/networks.h"
#include "api/settings.h"
#include "app/bench/benchmark.h"
#include "app/bench/contact_table.h"
#include "app/bench/peak.h"
#include "app/bench/signature.h"
#include "app/bench/tuning.h"
#include "app/commands/commands.h"
#include "app/flags.h"
#include "app/output/console.h"
#include "base/error.h"
#include "base/os/system.h"
#include "core/notation.h"
#include "net/eval/gpu_engine.h"
#include "net/eval/network_evaluator.h"

namespace keima {
namespace {

constexpr double kMaxPolicyKl = 0.001;
constexpr double kMaxValueError = 0.005;
constexpr double kBf16Slack = 4;  // It has only eight bits. KL goes by the square of an error.

// Shows people each figure as it comes, or gathers them into one line of JSON.
class BenchReport {
 public:
  explicit BenchReport(bool as_json) : as_json_(as_json) {}

  void add(const char* label, const std::string& text, const nlohmann::ordered_json& fields) {
    if (!as_json_) print_line(fmt::format("{:13} {}", label, text));
    json_.update(fields);
  }
  void add(const ContactTable& table) {
    json_["first_contact"].push_back(table.json());
    if (as_json_) return;
    print_line(fmt::format("{:13} {}, {}", "First contact", table.device, card_name(table.device)));
    for (const std::string& line : table.lines()) print_line("  " + line);
  }
  void finish() const {
    if (as_json_) print_json(json_);
  }

 private:
  bool as_json_;
  nlohmann::ordered_json json_;
};

std::string rate_text(const NetworkRate& rate) {
  return fmt::format("{:.0f} evals/s, in batches of {}", rate.evals_per_second, rate.batch_size);
}

EngineOptions reference_engine(EngineOptions engine) {
  engine.device = "cpu";
  engine.backend = "torch";
  engine.precision = "fp32";
  return engine.resolved();
}

void show_peak(const Peak& peak, const EngineOptions& engine, BenchReport& report) {
  report.add("Peak",
             fmt::format("{:.0f} G multiply-adds/s in int16, {:.0f} G in fp32", peak.int16 / 1e9,
                         peak.fp32 / 1e9),
             {{"peak_int16_per_second", std::round(peak.int16)},
              {"peak_fp32_per_second", std::round(peak.fp32)}});
  const double share = peak.network / (engine.precision == "int16" ? peak.int16 : peak.fp32);
  report.add("Products",
             fmt::format("{:.0f} G/s over whole evaluations, {:.1f}% of the {} peak",
                         peak.network / 1e9, 100 * share, engine.precision),
             {{"products_per_second", std::round(peak.network)}, {"peak_share", share}});
}

void suggest(const Tuning& tuning, const EngineOptions& engine, BenchReport& report) {
  std::string flags = fmt::format("--threads {} --set selfplay.batch_size={}", tuning.threads,
                                  tuning.games_per_batch);
  if (engine.on_gpu()) flags += fmt::format(" --set engine.max_batch={}", tuning.max_batch);
  const double rate = std::round(tuning.evals_per_second);
  report.add("Suggested", fmt::format("{} (self-play: {} evals/s)", flags, rate),
             {{"suggested",
               {{"threads", tuning.threads},
                {"selfplay_batch_size", tuning.games_per_batch},
                {"max_batch", tuning.max_batch},
                {"selfplay_evals_per_second", rate}}}});
}

void show_first_contact(const Model& model, const EngineOptions& engine,
                        const std::optional<TrialLimits>& afresh, BenchReport& report) {
  if (!engine.on_gpu()) return;
  std::set<std::string> cards;
  for (const std::string& device : engine.devices()) {
    ContactRequest request = contact_request(engine, device);
    if (!cards.insert(card_name(device)).second) continue;
    request.afresh = afresh.has_value();
    request.limits = afresh.value_or(request.limits);
    report.add({device, first_contact(model, request), engine.max_batch});
  }
}

void repeat_first_contact(const CommandLine& line, const Model& model, EngineOptions engine) {
  if (!engine.on_gpu()) throw Error("--first-contact needs a GPU, and the device is the CPU");
  if (line.has("check")) throw UsageError("--first-contact does not go with --check");
  TrialLimits limits;
  limits.seconds = line.number("seconds", limits.seconds, 0.01, 86'400);
  limits.silent_seconds = std::max(limits.silent_seconds, limits.seconds / 4);
  BenchReport report(line.has("json"));
  show_first_contact(model, engine, limits, report);
  report.finish();
  engine.may_fall_back_to_cpu = false;
  plan_gpus(model, engine);  // It throws if no candidate has passed.
}

void run_bench(const CommandLine& line) {
  Settings settings(line.settings(), {"engine", "game", "search", "selfplay", "play.batch_size"});
  const double seconds = line.number("seconds", 12, 0.01, 86'400) / 5;
  settings.engine = settings.engine.resolved();
  const Model whole = chosen_network(line);
  const Model model = without_training_heads(whole);
  if (line.has("first-contact")) return repeat_first_contact(line, model, settings.engine);
  std::vector<EngineOptions> engines = {settings.engine};
  if (line.has("check")) engines.push_back(reference_engine(settings.engine));

  BenchReport report(line.has("json"));
  report.add("CPU", cpu_name(), {{"cpu", cpu_name()}});
  show_first_contact(model, settings.engine, std::nullopt, report);
  const EngineOptions engine = chosen_engine(model, settings.engine, settings.game.shape);
  if (!engine.on_gpu()) engines.front() = settings.engine = engine;
  report.add("Engine", describe(settings.engine, model, settings.game.shape),
             {{"device", engine.device},
              {"backend", engine.backend},
              {"precision", engine.precision},
              {"vector_target", engine.factory().uses_cpu_kernels ? engine.vector_target : ""},
              {"threads", engine.threads}});
  report.add(
      "Work",
      fmt::format("{} parameters on {}", whole.parameter_count(), shape_text(settings.game.shape)),
      {{"parameters", whole.parameter_count()},
       {"size", settings.game.shape.width},
       {"height", settings.game.shape.height}});

  const std::string signature = search_signature(whole, settings);
  report.add("Signature", signature, {{"signature", signature}});

  const std::vector<Position> positions = sample_positions(model, settings, std::max(seconds, 2.0));
  const double visits = std::round(search_rate(model, settings, positions, seconds));
  report.add("One search", fmt::format("{} visits/s", visits), {{"visits_per_second", visits}});
  const double evals = std::round(selfplay_rate(model, settings, seconds));
  report.add("Self-play", fmt::format("{} evals/s", evals), {{"selfplay_evals_per_second", evals}});
  const std::vector<NetworkRate> rates = network_rates(model, engines, positions, seconds);
  const NetworkRate& rate = rates.front();
  report.add(
      "Network", rate_text(rate),
      {{"evals_per_second", std::round(rate.evals_per_second)}, {"batch_size", rate.batch_size}});
  if (engine.factory().uses_cpu_kernels) {
    show_peak(measure_peak(model, engine, encode_rows(model, positions, rate.batch_size), seconds),
              engine, report);
  }
  suggest(tune_selfplay(model, settings, rate, seconds), engine, report);
  if (!line.has("check")) return report.finish();

  const NetworkRate& torch = rates.back();
  const double speedup = rate.evals_per_second / torch.evals_per_second;
  report.add("LibTorch fp32", rate_text(torch),
             {{"reference_evals_per_second", std::round(torch.evals_per_second)},
              {"reference_batch_size", torch.batch_size}});
  report.add("Speed-up", fmt::format("{:.2f} times", speedup), {{"speedup", speedup}});
  const Disagreement error = disagreement(model, engines.front(), engines.back(), positions);
  report.add("Mean error",
             fmt::format("policy KL {:.2g}, value {:.2g}, score {:.2g}, on {} positions",
                         error.policy_kl, error.value_error, error.score_error, positions.size()),
             {{"policy_kl", error.policy_kl},
              {"value_error", error.value_error},
              {"score_error", error.score_error},
              {"positions", positions.size()}});
  report.finish();
  const double slack = engine.precision == "bf16" ? kBf16Slack : 1;
  const double policy_limit = kMaxPolicyKl * slack * slack;
  const double value_limit = kMaxValueError * slack;
  if (!(error.policy_kl <= policy_limit && error.value_error <= value_limit)) {
    throw Error("{} is too far from the reference: the limits are {} policy KL and {} value error",
                engine.precision, policy_limit, value_limit);
  }
}

}  // namespace

Command bench_command() {
  return {"bench",
          "",
          "Measure this machine's speed",
          "It times one search, self-play and the network alone, and suggests a batch size and a\n"
          "thread count for self-play. Cache hits are not evaluations. On a CPU it also gives the\n"
          "share of the cores' peak that the network reaches. The signature stays the same while\n"
          "the search does. On a GPU it starts with the table of first contact.\n\n"
          "  keima bench\n"
          "  keima bench --net 6x64.safetensors --check\n"
          "  keima bench --first-contact\n",
          with_engine_flags(
              {net_flag(),
               {"size", "N", "game.size"},
               {"rules", "NAME", "game.rules"},
               {"seconds", "S", "", "About how long to measure, in all (default 12)"},
               {"check", "", "",
                "Compare speed and results with LibTorch in fp32, and fail if the results differ"},
               {"first-contact", "", "",
                "Only check and time the GPU's candidates again. --seconds is the deadline "
                "(default 50)"},
               json_flag()}),
          run_bench};
}

}  // namespace keima
