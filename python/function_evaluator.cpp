#include "python/function_evaluator.h"

#include "base/error.h"
#include "net/graph/architecture.h"

namespace keima::python {
namespace {

class FunctionBackend final : public Backend {
 public:
  FunctionBackend(const py::object& function, const Model& outline)
      : function_(new py::object(function),
                  [](const py::object* held) {
                    const py::gil_scoped_acquire gil;
                    delete held;
                  }),
        outline_(outline) {}

  void submit(Inference& inference) override {
    const InputRows& rows = inference.input;
    const py::gil_scoped_acquire gil;
    const auto outputs =
        (*function_)(*feature_arrays(rows, default_encoder())).cast<std::vector<FloatArray>>();
    inference.outputs.clear();
    for (const auto& [name, node] : outline_.outputs) {
      const FloatArray& output = outputs.at(inference.outputs.size());
      const int points = outline_.is_spatial(node) ? rows.width * rows.height : 1;
      if (output.size() != int64_t{rows.count} * points * outline_.nodes[node].channels)
        throw Error("the function's {} has the wrong size", name);
      inference.outputs.push_back(to_vector(output));
    }
  }

  void wait(Inference& /*inference*/) override {}

 private:
  std::shared_ptr<py::object> function_;
  Model outline_;
};

}  // namespace

py::tuple feature_arrays(const InputRows& rows, const Encoder& encoder) {
  py::array_t<float> planes({rows.count, encoder.plane_count(), rows.height, rows.width});
  const size_t area = rows.width * rows.height;
  float* value = planes.mutable_data();
  for (size_t row = 0; row < rows.count; ++row) {
    for (int plane = 0; plane < encoder.plane_count(); ++plane) {
      const size_t first = (row * encoder.word_count() + plane / kPlanesPerWord) * area;
      for (const uint32_t word : std::span(rows.planes).subspan(first, area))
        *value++ = static_cast<float>(word >> plane % kPlanesPerWord & 1);
    }
  }
  return py::make_tuple(planes, to_array(rows.globals, {rows.count, encoder.global_count()}));
}

std::unique_ptr<Evaluator> function_evaluator(const py::object& function,
                                              const EngineOptions& engine) {
  // The function stands in for this network's back end, so only its inputs and outputs matter.
  const Model outline = make_residual_network(0, 1, 0);
  return make_evaluator(outline, std::make_unique<FunctionBackend>(function, outline), engine);
}

}  // namespace keima::python
