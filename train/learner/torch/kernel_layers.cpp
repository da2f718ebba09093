#include "train/learner/torch/kernel_layers.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <map>
#include <mutex>

#include "net/backend/cuda/kernels/training_layers.h"
#include "net/backend/cuda/module.h"

namespace keima {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class CardKernels {
 public:
  explicit CardKernels(int number) : context_(number) {
    const cuda::Context::Guard current(context_);
    module_.emplace(context_);
  }

  template <typename Layer>
  void launch(const char* kernel, int blocks, Layer layer) const {
    const cuda::Context::Guard current(context_);
    module_->launch_named(kernel, {blocks, cuda::kTrainingSharedBytes}, &layer);
  }

 private:
  cuda::Context context_;
  std::optional<cuda::Module> module_;
};

// They are never unloaded, since the driver may have gone by the time that statics are destroyed.
const CardKernels& kernels_for(const at::Tensor& tensor) {
  static std::mutex mutex;
  static auto& by_card = *new std::map<int, CardKernels>;
  // The emulated card works on the CPU's tensors, which have no number.
  const int number = std::max<int>(0, tensor.device().index());
  const std::scoped_lock lock(mutex);
  return by_card.try_emplace(number, number).first->second;
}

cuda::Memory address_of(const at::Tensor& tensor) {
  return tensor.defined() ? static_cast<cuda::Memory>(tensor.data_ptr()) : nullptr;
}

at::Tensor in_kernel_order(const at::Tensor& x) {
  return x.defined() ? x.contiguous(at::MemoryFormat::ChannelsLast) : x;
}

// Autograd takes an absent input, but not an undefined one.
std::optional<at::Tensor> if_defined(const at::Tensor& x) {
  return x.defined() ? std::optional(x) : std::nullopt;
}

cuda::Spatial shape_of(at::IntArrayRef sizes, const at::Tensor& mask) {
  return {static_cast<int>(sizes[0]), static_cast<int>(sizes[2] * sizes[3]),
          static_cast<int>(sizes[1]), address_of(mask)};
}

at::Tensor new_floats(const at::Tensor& like, at::IntArrayRef shape) {
  return like.new_empty(shape, at::kFloat);
}

struct NormSettings {
  at::Tensor mask;
  at::Tensor running_mean;
  at::Tensor running_variance;
  int64_t points;
  bool relu;
  double statistics_rate;
};

struct KernelNorm : torch::autograd::Function<KernelNorm> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const at::Tensor& bias, const std::optional<at::Tensor>& residual,
                            const NormSettings& settings) {
    const at::Tensor output = at::empty_like(x);
    const at::Tensor statistics = new_floats(x, {2, x.size(1)});
    const at::Tensor board_sums = new_floats(x, {x.size(0), 2, x.size(1)});
    cuda::NormLayer layer = {};
    layer.shape = shape_of(x.sizes(), settings.mask);
    layer.relu = settings.relu ? 1 : 0;
    layer.points = static_cast<float>(settings.points);
    layer.epsilon = kNormEpsilon;
    layer.statistics_rate = static_cast<float>(settings.statistics_rate);
    layer.input = address_of(x);
    layer.residual = address_of(residual.value_or(at::Tensor()));
    layer.output = address_of(output);
    layer.weight = address_of(weight);
    layer.bias = address_of(bias);
    layer.running_mean = address_of(settings.running_mean);
    layer.running_variance = address_of(settings.running_variance);
    layer.statistics = address_of(statistics);
    layer.board_sums = address_of(board_sums);
    const CardKernels& kernels = kernels_for(x);
    kernels.launch("keima_norm_sums", layer.shape.boards, layer);
    kernels.launch("keima_norm_statistics", layer.shape.channels / cuda::kGroupChannels, layer);
    kernels.launch("keima_norm_output", layer.shape.boards, layer);

    context->save_for_backward(
        {x, weight, statistics, settings.mask, settings.relu ? output : at::Tensor()});
    context->saved_data["points"] = settings.points;
    context->saved_data["has_residual"] = residual.has_value();
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const at::Tensor of_output = in_kernel_order(gradients[0]);
    const at::Tensor of_input = at::empty_like(x);
    const at::Tensor of_residual =
        context->saved_data["has_residual"].toBool() ? at::empty_like(x) : at::Tensor();
    const at::Tensor of_parameters = new_floats(x, {2, x.size(1)});
    const at::Tensor board_sums = new_floats(x, {x.size(0), 2, x.size(1)});
    cuda::NormLayer layer = {};
    layer.shape = shape_of(x.sizes(), saved[3]);
    layer.relu = saved[4].defined() ? 1 : 0;
    layer.points = static_cast<float>(context->saved_data["points"].toInt());
    layer.input = address_of(x);
    layer.output = address_of(saved[4]);
    layer.weight = address_of(saved[1]);
    layer.statistics = address_of(saved[2]);
    layer.board_sums = address_of(board_sums);
    layer.output_gradient = address_of(of_output);
    layer.input_gradient = address_of(of_input);
    layer.residual_gradient = address_of(of_residual);
    layer.parameter_gradients = address_of(of_parameters);
    const CardKernels& kernels = kernels_for(x);
    kernels.launch("keima_norm_gradient_sums", layer.shape.boards, layer);
    kernels.launch("keima_norm_parameter_gradients", layer.shape.channels / cuda::kGroupChannels,
                   layer);
    kernels.launch("keima_norm_input_gradient", layer.shape.boards, layer);
    return {of_input, of_parameters[1], of_parameters[0], of_residual, at::Tensor()};
  }
};

struct KernelPool : torch::autograd::Function<KernelPool> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const std::optional<at::Tensor>& given_mask) {
    const at::Tensor mask = given_mask.value_or(at::Tensor());
    const at::Tensor pooled = new_floats(x, {x.size(0), 2 * x.size(1)});
    const at::Tensor sources = at::empty_like(pooled);
    const cuda::PoolLayer layer = {shape_of(x.sizes(), mask), address_of(x), address_of(pooled),
                                   address_of(sources)};
    kernels_for(x).launch("keima_pool", layer.shape.boards, layer);
    context->save_for_backward({sources, mask});
    context->saved_data["sizes"] = x.sizes();
    return pooled;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const std::vector<int64_t> sizes = context->saved_data["sizes"].toIntVector();
    const at::Tensor of_pooled = gradients[0].contiguous();
    const at::Tensor of_input =
        at::empty(sizes, of_pooled.options().dtype(at::kBFloat16), at::MemoryFormat::ChannelsLast);
    const cuda::PoolLayer layer = {shape_of(sizes, saved[1]), address_of(of_input),
                                   address_of(of_pooled), address_of(saved[0])};
    kernels_for(of_input).launch("keima_pool_gradient", layer.shape.boards, layer);
    return {of_input, at::Tensor()};
  }
};

}  // namespace

bool kernels_take_channels(int64_t channels) {
  return channels % cuda::kGroupChannels == 0 && channels <= cuda::kMostTrainedChannels;
}

at::Tensor kernel_norm(const at::Tensor& x, const NormTensors& norm, const at::Tensor& residual,
                       bool relu, const GraphInput& input, double statistics_rate) {
  const int64_t points = input.mask.defined() ? input.board_points.size(0) : x.numel() / x.size(1);
  const NormSettings settings = {
      in_kernel_order(input.mask), norm.mean, norm.variance, points, relu, statistics_rate};
  return KernelNorm::apply(in_kernel_order(x), norm.weight, norm.bias,
                           if_defined(in_kernel_order(residual)), settings);
}

at::Tensor kernel_pool(const at::Tensor& x, const GraphInput& input) {
  return KernelPool::apply(in_kernel_order(x), if_defined(in_kernel_order(input.mask)));
}

}  // namespace keima
