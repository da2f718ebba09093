#include "net/features/codec.h"

#include <algorithm>

#include "base/error.h"
#include "net/features/katago_encoder.h"
#include "net/features/keima_decoder.h"
#include "net/features/keima_encoder.h"
#include "net/graph/keima_format.h"

namespace keima {
namespace {

struct NamedEncoder {
  std::string_view name;
  std::shared_ptr<const Encoder> encoder;
  bool for_new_networks = true;
};

// Stored networks name their encoder, so a row is never changed or removed.
const std::vector<NamedEncoder>& registry() {
  using katago::FeatureEncoder;
  static const std::vector<NamedEncoder> encoders = {
      {"keima-2", std::make_shared<KeimaEncoder>()},
      {kRulesEncoder, std::make_shared<RulesEncoder>()},
      {"keima-1", std::make_shared<KeimaEncoder>(/*has_tactics=*/false), false},
      {katago::kFeatures, std::make_shared<FeatureEncoder>(/*assumes_suicide=*/false), false},
      {katago::kSuicideProofFeatures, std::make_shared<FeatureEncoder>(/*assumes_suicide=*/true),
       false},
  };
  return encoders;
}

}  // namespace

const Encoder& encoder_named(std::string_view name) {
  const auto found = std::ranges::find(registry(), name, &NamedEncoder::name);
  if (found == registry().end())
    throw NewerFormatError("unknown input features '{}', which need a newer Keima", name);
  return *found->encoder;
}

std::vector<std::string> encoders_for_new_networks() {
  std::vector<std::string> names;
  for (const NamedEncoder& row : registry()) {
    if (row.for_new_networks) names.emplace_back(row.name);
  }
  return names;
}

const Encoder& default_encoder() { return encoder_named(kDefaultEncoder); }

const Encoder& encoder_for(const Model& model) {
  const Encoder& encoder = encoder_named(model.encoder);
  if (model.input_channels(Op::planes) != encoder.plane_count() ||
      model.input_channels(Op::globals) != encoder.global_count()) {
    throw Error("the graph's inputs do not fit the features '{}'", model.encoder);
  }
  return encoder;
}

void encode_row(const Encoder& encoder, const Position& position, Symmetry symmetry, int row,
                InputRows& rows) {
  const int words = encoder.word_count() * position.shape().area();
  const int globals = encoder.global_count();
  encoder.encode(position, symmetry, std::span(rows.planes).subspan(row * words, words),
                 std::span(rows.globals).subspan(row * globals, globals));
}

void resize_rows(const Encoder& encoder, Shape shape, int count, InputRows& rows) {
  rows.width = shape.width;
  rows.height = shape.height;
  rows.count = count;
  rows.planes.resize(count * encoder.word_count() * shape.area());
  rows.globals.resize(count * encoder.global_count());
}

std::unique_ptr<Decoder> make_decoder(const Model& model) {
  if (model.decoder != kKeimaOutputs && model.decoder != katago::kOutputs)
    throw NewerFormatError("unknown output format '{}', which needs a newer Keima", model.decoder);
  return std::make_unique<KeimaDecoder>(model);
}

}  // namespace keima
