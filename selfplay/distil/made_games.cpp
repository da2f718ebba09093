#include "selfplay/distil/made_games.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "selfplay/distil/game_plan.h"

namespace keima {
namespace {

// These two are shares of the labels.
constexpr double kDetourShare = 0.1;
constexpr double kFreshShare = 0.04;
constexpr double kPassDetourShare = 0.25;
// A search looks at worse moves than a game has.
constexpr float kDetourTemperature = 2.5F;
constexpr float kOpeningTemperature = 1.1F;
// With a pass this likely beside the best move, the game is near its end.
constexpr uint8_t kPassInSightSteps = 2 * Label::kStepsPerLogit;
constexpr double kDecidedLeadPerSide = 4;
constexpr double kChanceToEndDecidedGame = 0.06;  // At each label.

class MadeGame final : public LabelledGame {
 public:
  MadeGame(GameRecord blank, Shape shape, GamePlan plan, uint64_t seed)
      : plan_(std::move(plan)),
        random_(seed),
        record_(std::move(blank)),
        position_(set_up_board(shape, plan_.handicap), rules_named(plan_.rules), plan_.komi,
                  plan_.handicap.empty() ? Color::black : Color::white) {
    record_.id = random_.next();
    record_.shape = shape;
    record_.rules = plan_.rules;
    record_.komi = plan_.komi;
    record_.setup = plan_.handicap;
    record_.ending = Ending::move_limit;
    while (position_.move_count() < plan_.random_opening_moves) add_move(random_move());
    plan_next_move();
  }

  bool is_over() const override { return has_ended_ && asked_.empty(); }
  const Position& question() const override {
    return asked_.empty() ? position_ : asked_.front().position;
  }
  bool asks_teacher() const override { return !asked_.empty(); }

  void take_label(Label label) override {
    const Asked asked = std::move(asked_.front());
    asked_.erase(asked_.begin());
    label.view = asked.view;
    record_.labels.push_back(std::move(label));
    if (!asked.chooses_move) return;

    const Label& own = record_.labels.back();
    record_.score = static_cast<float>(sign(position_.to_move())) * own.value.score +
                    own.view.komi - position_.komi();
    is_pass_in_sight_ = own.policy.back() <= kPassInSightSteps;
    const bool is_decided =
        std::abs(record_.score) > kDecidedLeadPerSide * std::sqrt(position_.shape().area());
    has_ended_ = is_decided && plan_.ends_when_decided && random_.chance(kChanceToEndDecidedGame);
    std::vector<float> logits;
    logits.reserve(own.policy.size());
    for (const uint8_t steps : own.policy) logits.push_back(-steps / Label::kStepsPerLogit);
    play(logits);
  }

  void take_evaluation(const Evaluation& evaluation) override {
    const double labels_per_move = plan_.label_share / (1 - plan_.label_share);
    if (random_.chance(kDetourShare * labels_per_move)) ask_after_detour(evaluation.policy);
    if (random_.chance(kFreshShare * labels_per_move))
      ask_fresh(random_.chance(0.5) ? Color::black : Color::white);
    play(evaluation.policy);
  }

  GameRecord record() const override { return record_; }

 private:
  struct Asked {
    LabelView view;
    Position position;
    bool chooses_move = false;
  };

  LabelView usual_view() {
    return {.move = static_cast<uint32_t>(position_.move_count()),
            .komi = draw_label_komi(position_, record_.score, random_),
            .to_move = position_.to_move()};
  }

  void ask(const LabelView& view, bool chooses_move = false) {
    Position position = viewed_position(position_, view);
    if (!position.is_over()) asked_.push_back({view, std::move(position), chooses_move});
  }

  void ask_after_detour(std::span<const float> logits) {
    LabelView view = usual_view();
    view.detour = {random_.chance(kPassDetourShare) ? Move::pass()
                                                    : draw_move(logits, kDetourTemperature)};
    ask(view);
  }

  // A count asks about the stones alone: with no komi, and as if all dead ones had to be captured.
  void ask_fresh(Color to_move) {
    LabelView view = usual_view();
    const bool is_count = random_.chance(0.5);
    view.fresh_rules = is_count ? "cgos" : plan_.rules;
    if (is_count) view.komi = 0;
    view.to_move = to_move;
    ask(view);
  }

  Move draw_move(std::span<const float> logits, float temperature) {
    position_.legal_moves(moves_);
    const auto logit = [&](Move move) { return logits[position_.shape().index(move)]; };
    const float best = logit(std::ranges::max(moves_, {}, logit));
    std::vector<float> weights;
    weights.reserve(moves_.size());
    for (const Move move : moves_) weights.push_back(std::exp((logit(move) - best) / temperature));
    return moves_[random_.pick(weights)];
  }

  // It is a pass only if nothing else is legal.
  Move random_move() {
    position_.legal_moves(moves_);
    return moves_[random_.below(std::max<int64_t>(1, std::ssize(moves_) - 1))];
  }

  void add_move(Move move) {
    record_.moves.push_back(unsearched_move({position_.to_move(), move}));
    // Two workers with one seed and different students play different games.
    record_.id = mix(record_.id, move.bits());
    position_.play(move);
  }

  void play(std::span<const float> logits) {
    const PlayingStyle& style = plan_.styles[static_cast<int>(position_.to_move())];
    const bool is_opening = 2 * position_.move_count() < std::sqrt(position_.shape().area());
    const float temperature = std::max(style.temperature, is_opening ? kOpeningTemperature : 0);
    add_move(random_.chance(style.random_share) ? random_move() : draw_move(logits, temperature));
    plan_next_move();
  }

  void plan_next_move() {
    has_ended_ |= position_.is_over() || position_.move_count() >= plan_.most_moves;
    if (position_.is_over()) {
      record_.ending = Ending::passes;
      for (const Color first : {Color::black, Color::white}) ask_fresh(first);
    }
    if (has_ended_) return;
    // Only the teacher knows when to pass under every rule set.
    const bool is_ending = is_pass_in_sight_ || position_.recent_move(0) == Move::pass();
    if (is_ending || random_.chance(plan_.label_share)) ask(usual_view(), /*chooses_move=*/true);
  }

  GamePlan plan_;
  Random random_;
  GameRecord record_;
  Position position_;
  std::vector<Asked> asked_;  // They wait for the teacher, in the order of their moves.
  std::vector<Move> moves_;
  bool is_pass_in_sight_ = false;
  bool has_ended_ = false;
};

class NewGames final : public GameSupply {
 public:
  NewGames(Shape main_board, DistilOptions options, uint64_t seed, std::function<bool()> has_player,
           int64_t most)
      : main_board_(main_board),
        options_(std::move(options)),
        random_(seed),
        has_player_(std::move(has_player)),
        left_(most) {}

  std::optional<Shape> next_shape() override {
    if (left_ == 0) return std::nullopt;
    return draw_board(main_board_, options_, random_);
  }

  LabelledGames take(Shape shape, int most, const GameRecord& blank) override {
    LabelledGames games;
    for (; left_ > 0 && std::ssize(games) < most; --left_) {
      GamePlan plan = draw_plan(shape, options_, random_);
      if (!has_player_()) plan.label_share = 1;
      games.push_back(std::make_unique<MadeGame>(blank, shape, std::move(plan), random_.next()));
    }
    return games;
  }

 private:
  Shape main_board_;
  DistilOptions options_;
  Random random_;
  std::function<bool()> has_player_;
  int64_t left_;
};

}  // namespace

std::unique_ptr<GameSupply> make_new_games(Shape main_board, const DistilOptions& options,
                                           uint64_t seed, std::function<bool()> has_player,
                                           int64_t most) {
  return std::make_unique<NewGames>(main_board, options, seed, std::move(has_player), most);
}

}  // namespace keima
