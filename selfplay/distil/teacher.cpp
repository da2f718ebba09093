#include "selfplay/distil/teacher.h"

#include <utility>

#include "net/graph/architecture.h"

namespace keima {

Teacher::Teacher(const Model& model, std::string name, const EngineOptions& engine)
    : name_(std::move(name)),
      knows_endings_(model.metadata.knows_endings),
      known_komi_(known_komi(model.metadata)),
      encoder_(encoder_for(model)),
      decoder_(make_decoder(model)),
      backend_(make_guarded_backend(model, engine)) {
  for (const HeadShape& head : extra_heads_of(model)) {
    if (head.is_spatial() && head.channels != 1) continue;
    const bool has_pass = head.layout == HeadLayout::moves;
    other_heads_.push_back({head, model.output_index(head.name),
                            has_pass ? model.output_index(head.pass_output()) : 0});
  }
}

GameRecord Teacher::new_record() const {
  GameRecord record;
  record.networks = {name_};
  for (const OtherHead& head : other_heads_) record.other_heads.push_back(head.shape.name);
  return record;
}

std::vector<Label> Teacher::label(std::span<const Question> questions, Inference& inference) const {
  if (questions.empty()) return {};
  const Shape shape = questions.front().position->shape();
  const auto count = static_cast<int>(questions.size());
  const auto symmetry = [&](int row) { return Symmetry(questions[row].symmetry, shape); };
  resize_rows(encoder_, shape, count, inference.input);
  for (int row = 0; row < count; ++row) {
    Position position = *questions[row].position;
    // After a pass, a network from self-play expects the game to end with every stone alive.
    if (position.rules().removes_dead_stones && !knows_endings_) position.resume();
    const std::optional<Position> stand_in =
        known_komi_ ? known_komi_->stand_in(position) : std::nullopt;
    encode_row(encoder_, stand_in ? *stand_in : position, symmetry(row), row, inference.input);
  }
  backend_->submit(inference);
  backend_->wait(inference);

  std::vector<Label> labels;
  Evaluation evaluation;
  for (int row = 0; row < count; ++row) {
    decoder_->decode(inference, row, symmetry(row), /*with_ownership=*/true, evaluation);
    const Position& position = *questions[row].position;
    if (known_komi_) evaluation.value = known_komi_->corrected(position, evaluation.value);
    Label& label = labels.emplace_back(make_label(position, evaluation));
    for (const OtherHead& head : other_heads_)
      label.others.push_back(read_head(head, inference, row, symmetry(row)));
  }
  return labels;
}

std::vector<float> Teacher::read_head(const OtherHead& head, const Inference& inference, int row,
                                      Symmetry symmetry) {
  const Shape shape{inference.input.width, inference.input.height};
  const size_t size = head.shape.is_spatial() ? shape.area() : head.shape.channels;
  const std::span output = std::span(inference.outputs[head.output]).subspan(row * size, size);
  std::vector<float> values(output.begin(), output.end());
  if (head.shape.is_spatial())
    for_each_image(shape, symmetry, [&](int index, int image) { values[index] = output[image]; });
  if (head.shape.layout == HeadLayout::moves)
    values.push_back(inference.outputs[head.pass_output][row]);
  return values;
}

}  // namespace keima
