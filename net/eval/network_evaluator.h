#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "net/eval/evaluator.h"
#include "net/eval/size_warning.h"
#include "net/features/codec.h"

namespace keima {

// The model without the heads that only training uses. Give this to an evaluator and its back end.
Model without_training_heads(const Model& model);

// Evaluates each position under one symmetry, which its key and the seed decide. With no seed,
// it sees each position as it is.
class NetworkEvaluator final : public Evaluator {
 public:
  NetworkEvaluator(const Model& model, std::unique_ptr<Backend> backend,
                   std::optional<uint64_t> seed);

  uint64_t key(const Position& position) const override { return encoder_.key(position); }
  Capabilities capabilities(Shape shape) const override;
  void submit(Batch& batch) override;
  void wait(Batch& batch) override;

 private:
  Symmetry symmetry(const Request& request) const;

  const Encoder& encoder_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<Backend> backend_;
  std::optional<uint64_t> seed_;
  Metadata metadata_;
  SizeWarning size_warning_;
  std::once_flag advantage_warning_;
};

}  // namespace keima
