#include "net/torch/onednn.h"

#include <ATen/Config.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <optional>
#include <utility>
#include <vector>

namespace keima {
namespace {

// These operators have no C++ declarations.
c10::OperatorHandle find_operator(const char* name, const char* overload = "") {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload);
}

c10::IValue call(const c10::OperatorHandle& op, std::vector<c10::IValue> arguments) {
  op.callBoxed(arguments);
  return std::move(arguments.front());
}

c10::IValue both_axes(int64_t value) { return c10::List<int64_t>({value, value}); }

}  // namespace

bool OneDnnConvolution::supports(at::ScalarType type) {
  if (AT_MKLDNN_ENABLED() == 0) return false;
  if (type == at::kFloat) return true;
  const char* query =
      type == at::kHalf ? "mkldnn::_is_mkldnn_fp16_supported" : "mkldnn::_is_mkldnn_bf16_supported";
  return call(find_operator(query), {}).toBool();
}

bool OneDnnConvolution::can_add(const at::Tensor& residual) {
  // With one channel, Torch cannot tell that the layout is channels last, and fails.
  return residual.dim() == 4 && residual.size(1) > 1;
}

at::Tensor OneDnnConvolution::operator()(const at::Tensor& input, const at::Tensor& residual,
                                         bool relu) {
  static const c10::OperatorHandle unary = find_operator("mkldnn::_convolution_pointwise");
  static const c10::OperatorHandle binary =
      find_operator("mkldnn::_convolution_pointwise", "binary");

  const at::Tensor weight = packed_for(input);
  const c10::IValue none;
  const c10::IValue bias = bias_.defined() ? bias_ : none;
  const c10::IValue padding = both_axes(weight.size(2) / 2);
  const c10::IValue one = both_axes(1);
  const c10::IValue no_scalars = c10::List<std::optional<at::Scalar>>();
  if (residual.defined()) {
    return call(binary, {input, residual, weight, bias, padding, one, one, 1, "add", none,
                         relu ? "relu" : none, no_scalars, none})
        .toTensor();
  }
  return call(unary,
              {input, weight, bias, padding, one, one, 1, relu ? "relu" : "none", no_scalars, none})
      .toTensor();
}

// oneDNN's choice of layout depends on the board, and converting a weight from the wrong one takes
// longer than the convolution.
at::Tensor OneDnnConvolution::packed_for(const at::Tensor& input) {
  const std::scoped_lock lock(mutex_);
  at::Tensor& packed = packed_[{input.size(2), input.size(3)}];
  if (!packed.defined()) {
    const c10::IValue one = both_axes(1);
    packed = call(find_operator("mkldnn::_reorder_convolution_weight"),
                  {weight_, both_axes(weight_.size(2) / 2), one, one, 1, input.sizes()})
                 .toTensor();
  }
  return packed;
}

}  // namespace keima
