#include "net/codec.h"

#include "base/error.h"
#include "net/keima_decoder.h"
#include "net/keima_encoder.h"
#include "net/keima_format.h"

namespace keima {

const Encoder& keima_encoder() {
  static const KeimaEncoder encoder;
  return encoder;
}

const Encoder& encoder_for(const Model& model) {
  const Encoder& encoder = keima_encoder();
  if (model.encoder != kKeimaFormat)
    throw NewerFormatError("unknown input features '{}', which need a newer Keima", model.encoder);
  if (model.input_channels(Op::planes) != encoder.plane_count() ||
      model.input_channels(Op::globals) != encoder.global_count()) {
    throw Error("the graph's inputs do not fit the features '{}'", model.encoder);
  }
  return encoder;
}

std::unique_ptr<Decoder> make_decoder(const Model& model) {
  if (model.decoder != kKeimaFormat)
    throw NewerFormatError("unknown output format '{}', which needs a newer Keima", model.decoder);
  return std::make_unique<KeimaDecoder>(model);
}

}  // namespace keima
