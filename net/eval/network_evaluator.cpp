#include "net/eval/network_evaluator.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/random.h"
#include "net/graph/folding.h"

namespace keima {

Model without_training_heads(const Model& model) {
  const OutputSet decoded = make_decoder(model)->outputs(/*with_ownership=*/true);
  return keep_outputs(model, [&](size_t output) { return contains(decoded, output); });
}

NetworkEvaluator::NetworkEvaluator(const Model& model, std::unique_ptr<Backend> backend,
                                   std::optional<uint64_t> seed)
    : encoder_(encoder_for(model)),
      decoder_(make_decoder(model)),
      backend_(std::move(backend)),
      seed_(seed),
      metadata_(model.metadata),
      size_warning_(model) {}

Capabilities NetworkEvaluator::capabilities(Shape shape) const {
  return {.suits_board = size_warning_.suits(shape),
          .is_usual_board = size_warning_.is_usual(shape),
          .knows_endings = metadata_.knows_endings,
          .takes_playout_advantage = metadata_.takes_playout_advantage,
          .useful_batch = backend_->useful_rows(shape.width, shape.height),
          .is_gpu = backend_->is_gpu()};
}

Symmetry NetworkEvaluator::symmetry(const Request& request) const {
  const Shape shape = request.position->shape();
  return {seed_ ? static_cast<int>(mix(*seed_, request.key) % symmetry_count(shape)) : 0, shape};
}

void NetworkEvaluator::submit(Batch& batch) {
  if (batch.requests.empty()) return;
  const Shape shape = batch.requests.front().position->shape();
  size_warning_.check(shape);
  if (!metadata_.takes_playout_advantage && batch.requests.front().playout_advantage != 0)
    std::call_once(advantage_warning_,
                   [] { spdlog::warn("only KataGo's networks heed a playout advantage"); });
  InputRows& input = batch.inference.input;
  resize_rows(encoder_, shape, static_cast<int>(batch.requests.size()), input);
  for (int row = 0; row < input.count; ++row) {
    const Request& request = batch.requests[row];
    encode_row(encoder_, *request.position, symmetry(request), row, input);
    if (request.playout_advantage == 0) continue;
    const size_t globals = encoder_.global_count();
    encoder_.encode_advantage(
        static_cast<float>(sign(request.position->to_move())) * request.playout_advantage,
        std::span(input.globals).subspan(row * globals, globals));
  }
  batch.inference.wanted =
      decoder_->outputs(std::ranges::any_of(batch.requests, &Request::with_ownership));
  backend_->submit(batch.inference);
}

void NetworkEvaluator::wait(Batch& batch) {
  if (batch.requests.empty()) return;
  backend_->wait(batch.inference);
  for (int row = 0; row < batch.requests.size(); ++row) {
    const Request& request = batch.requests[row];
    decoder_->decode(batch.inference, row, symmetry(request), request.with_ownership,
                     *request.result);
  }
}

}  // namespace keima
