#include "net/backend/cpu/cpu_backend.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "net/backend/cpu/kernels.h"
#include "net/backend/cpu/plan.h"
#include "net/backend/cpu/subnormals.h"
#include "net/backend/cpu/workspace.h"
#include "net/backend/packed_planes.h"

namespace keima {
namespace cpu {
namespace {

// The rows of a batch that go through the network together.
struct Group {
  size_t first = 0;
  size_t rows = 0;
};

KernelArgs make_args(const Step& step, Group group, Workspace& workspace) {
  return {.rows = group.rows,
          .points = workspace.points(step.input.exists() ? step.input : step.output),
          .width = workspace.width(),
          .inputs = padded(step.input.channels),
          .outputs = padded(step.output.channels),
          .input = workspace.data(step.input),
          .keys = workspace.data(step.keys),
          .values = workspace.data(step.values),
          .output = workspace.data(step.output),
          .bias = step.bias.data(),
          .broadcast = workspace.data(step.broadcast),
          .residual = workspace.data(step.residual),
          .activation = step.activation,
          .multiplier = workspace.data(step.multiplier)};
}

void write_output(const Value& value, Group group, Workspace& workspace,
                  std::vector<float>& output) {
  const size_t points = workspace.points(value);
  const size_t stride = padded(value.channels);
  const float* from = workspace.data(value);
  float* to = &output[group.first * points * value.channels];
  // Outputs have few channels, so the long loop is the inner one.
  for (size_t channel = 0; channel < value.channels; ++channel) {
    for (size_t point = 0; point < group.rows * points; ++point) {
      to[point * value.channels + channel] = from[point * stride + channel];
    }
  }
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Model& model, Precision precision, VectorTarget target)
      : plan_(make_plan(model, precision)),
        words_(static_cast<int>(plane_words(model.input_channels(Op::planes)))),
        globals_(model.input_channels(Op::globals)),
        target_(std::move(target)) {}

  int useful_rows(int width, int height) const override {
    return static_cast<int>(largest_group(plan_, width, height));
  }

  void submit(Inference& inference) override {
    const InputRows& input = inference.input;
    check(input);
    const size_t count = input.count;
    inference.outputs.resize(plan_.outputs.size());
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      const Value& value = plan_.outputs[i];
      const size_t points = value.spatial ? input.width * input.height : 1;
      inference.outputs[i].resize(count * points * value.channels);
    }
    if (count == 0) return;

    [[maybe_unused]] const FlushSubnormals flush;
    std::unique_ptr<Workspace> workspace = workspaces_.take();
    workspace->prepare(plan_, input);
    for (size_t first = 0; first < count; first += workspace->group_rows()) {
      run({first, std::min(workspace->group_rows(), count - first)}, *workspace, inference);
    }
    workspaces_.give_back(std::move(workspace));
  }

  void wait(Inference& /*inference*/) override {}

 private:
  struct FiltersForSide {
    std::once_flag transformed;
    std::vector<Matrices> by_step;
  };

  void check(const InputRows& input) const {
    const int64_t count = input.count;
    if (count < 0 || (count > 0 && (input.width < 1 || input.height < 1)) ||
        std::ssize(input.planes) < count * words_ * input.width * input.height ||
        std::ssize(input.globals) < count * globals_) {
      throw Error("a batch lacks the inputs for {} rows of {}x{}", count, input.width,
                  input.height);
    }
    if (std::max(input.width, input.height) > kLongestSide)
      throw Error("a board's sides may be up to {}", kLongestSide);
  }

  // Most runs see one board size, so the other tiles' filters would be a waste.
  const std::vector<Matrices>& filters_for(size_t side) {
    FiltersForSide& filters = filters_[side - kSmallestTile];
    std::call_once(filters.transformed, [&] {
      filters.by_step.resize(plan_.steps.size());
      for (size_t i = 0; i < plan_.steps.size(); ++i) {
        const Step& step = plan_.steps[i];
        if (step.kernel != Kernel::winograd) continue;
        filters.by_step[i] = transform_filters(step.filters, side, step.precision);
      }
    });
    return filters.by_step;
  }

  void run(Group group, Workspace& workspace, Inference& inference) {
    const Kernels& kernels = *target_.kernels;
    const std::vector<Matrices>& filters = filters_for(workspace.tiling().side());
    const InputRows& input = inference.input;
    const uint32_t* planes = &input.planes[group.first * words_ * input.width * input.height];
    for (size_t i = 0; i < plan_.steps.size(); ++i) {
      const Step& step = plan_.steps[i];
      const KernelArgs args = make_args(step, group, workspace);
      switch (step.kernel) {
        case Kernel::planes:
          kernels.unpack_planes(args, planes);
          break;
        case Kernel::globals:
          read_globals(args, &input.globals[group.first * globals_], globals_);
          break;
        case Kernel::pool:
          kernels.pool(args, step.op, step.input.channels);
          break;
        case Kernel::rotate:
          kernels.rotate(args, step.weights.data());
          break;
        case Kernel::attention:
          kernels.attend(args, step.attention, step.precision, workspace.attention());
          break;
        case Kernel::input_convolution:
          kernels.input_convolution(args, planes, step.input_filters, workspace.input_patterns());
          break;
        case Kernel::rms_norm:
          kernels.rms_norm(args, step.weights.data(), step.op, step.input.channels, step.epsilon);
          break;
        case Kernel::winograd:
          kernels.winograd(args, filters[i], workspace.tiling(), workspace.scratch());
          break;
        case Kernel::dense:
          kernels.dense(args, step.matrix, step.input_is_quantised, workspace.quantised_points());
          break;
        case Kernel::project:
          kernels.project(args, step.weights.data());
          break;
        case Kernel::scale:
          kernels.scale(args, step.weights.data());
          break;
      }
    }
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      write_output(plan_.outputs[i], group, workspace, inference.outputs[i]);
    }
  }

  Plan plan_;
  int words_;
  int globals_;
  VectorTarget target_;
  std::array<FiltersForSide, kTileSides> filters_;
  WorkspacePool workspaces_;
};

}  // namespace

VectorTarget find_target(const std::string& name) {
  for (const VectorTarget& target : supported_targets()) {
    if (name == "auto" || name == target.name) return target;
  }
  throw UsageError("vector target '{}' is not available here; choose from auto, {}", name,
                   fmt::join(cpu_vector_targets(), ", "));
}

}  // namespace cpu

std::vector<std::string> cpu_vector_targets() {
  std::vector<std::string> names;
  for (const cpu::VectorTarget& target : cpu::supported_targets()) names.push_back(target.name);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const Model& model, Precision precision,
                                          const std::string& vector_target) {
  if (precision != Precision::int16 && precision != Precision::fp32) {
    throw UsageError("the native CPU back end runs in int16 or fp32 only");
  }
  return std::make_unique<cpu::CpuBackend>(model, precision, cpu::find_target(vector_target));
}

double cpu_product_count(const Model& model, Precision precision, int width, int height) {
  const cpu::Plan plan = cpu::make_plan(model, precision);
  const size_t area = width * height;
  const int side = cpu::best_tile_side(width, height, cpu::widest_winograd(plan));
  size_t count = 0;
  for (const cpu::Step& step : plan.steps) {
    if (step.precision != precision) continue;
    const size_t pairs = step.input.channels * step.output.channels;
    if (step.kernel == cpu::Kernel::winograd)
      count += pairs * cpu::product_count(width, height, side);
    if (step.kernel == cpu::Kernel::dense || step.kernel == cpu::Kernel::project)
      count += pairs * (step.input.spatial ? area : 1);
    if (step.kernel == cpu::Kernel::attention)
      count += area * area * (step.input.channels + step.output.channels);
  }
  return static_cast<double>(count);
}

std::function<double()> cpu_peak_burst(Precision precision, const std::string& vector_target) {
  constexpr size_t kSteps = 20'000;
  return [peak = cpu::find_target(vector_target).kernels->peak, precision] {
    return peak(precision, kSteps);
  };
}

}  // namespace keima
