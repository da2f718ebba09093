#include "net/network_evaluator.h"

#include "base/random.h"

namespace keima {

NetworkEvaluator::NetworkEvaluator(const Model& model, std::unique_ptr<Backend> backend,
                                   uint64_t seed)
    : encoder_(encoder_for(model)),
      decoder_(make_decoder(model)),
      backend_(std::move(backend)),
      seed_(seed),
      size_warning_(model) {}

Symmetry NetworkEvaluator::symmetry(const Request& request) const {
  const Shape shape = request.position->shape();
  return {static_cast<int>(mix(seed_, request.key) % symmetry_count(shape)), shape};
}

void NetworkEvaluator::submit(Batch& batch) {
  if (batch.requests.empty()) return;
  const Shape shape = batch.requests.front().position->shape();
  size_warning_.check(shape);
  const int area = shape.area();
  const int globals = encoder_.global_count();
  InputRows& input = batch.inference.input;
  input.width = shape.width;
  input.height = shape.height;
  input.count = static_cast<int>(batch.requests.size());
  input.planes.resize(input.count * area);
  input.globals.resize(input.count * globals);
  for (int row = 0; row < input.count; ++row) {
    const Request& request = batch.requests[row];
    encoder_.encode(*request.position, symmetry(request),
                    std::span(input.planes).subspan(row * area, area),
                    std::span(input.globals).subspan(row * globals, globals));
  }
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
