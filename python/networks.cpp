// Networks, and their raw outputs.

#include "api/networks.h"

#include "api/settings.h"
#include "base/error.h"
#include "base/os/system.h"
#include "base/parallel.h"
#include "base/random.h"
#include "net/features/codec.h"
#include "net/format/network_file.h"
#include "net/graph/architecture.h"
#include "python/bindings.h"
#include "python/function_evaluator.h"
#include "python/game_in_progress.h"
#include "python/long_call.h"

namespace keima::python {
namespace {

constexpr int kRowsAtOnce = 32;

py::dict tensors_of(const Model& model) {
  py::dict tensors;
  for (const Node& node : model.nodes) {
    for (const TensorSpec& spec : tensor_specs(model, node)) {
      tensors[py::str(spec.name)] =
          to_array(model.tensors.at(spec.name).values, {spec.shape.begin(), spec.shape.end()});
    }
  }
  return tensors;
}

Model with_tensors(Model model, const std::map<std::string, FloatArray>& tensors) {
  const TensorMap before = std::exchange(model.tensors, {});
  bool is_changed = false;
  for (const auto& [name, array] : tensors) {
    model.tensors[name] = {{array.shape(), array.shape() + array.ndim()}, to_vector(array)};
    is_changed = is_changed || model.tensors[name] != before.at(name);
  }
  if (is_changed) {
    // It is no longer that generation of that run, and may have learnt from any games.
    std::erase_if(model.notes, [](const auto& note) {
      return note.first != "blocks" && note.first != "channels";
    });
    model.metadata.selfplay.reset();
    model.metadata.fixed_set = false;
    if (model.decoder == kKeimaOutputs) model.metadata.knows_endings = false;
  }
  try {
    validate(model);
  } catch (const Error& error) {
    throw UsageError("{}", error.what());
  }
  return model;
}

// Python's own positions, which may change once the GIL is released, so it is held here.
py::tuple features_of(const std::vector<const GameInProgress*>& games, const Encoder& encoder) {
  const Shape shape = games.at(0)->position().shape();
  InputRows rows;
  resize_rows(encoder, shape, static_cast<int>(games.size()), rows);
  for (int row = 0; row < rows.count; ++row) {
    const Position& position = games[row]->position();
    if (position.shape() != shape)
      throw UsageError("a batch has one board size, but position {} has another", row);
    encode_row(encoder, position, Symmetry(0, shape), row, rows);
  }
  return feature_arrays(rows, encoder);
}

// A network that is ready to run.
class Runner {
 public:
  Runner(const Model& model, const std::string& precision)
      : backend_(make_backend(model, EngineOptions{"cpu", "native", precision}.resolved())),
        planes_(model.input_channels(Op::planes)),
        globals_(model.input_channels(Op::globals)) {
    for (const auto& [name, node] : model.outputs)
      outputs_.push_back({name, model.is_spatial(node), model.nodes[node].channels});
  }

  // Gives each output as [count, all its values].
  py::dict run(const FloatArray& planes, const FloatArray& globals, int threads) const {
    const Shape shape = checked_shape(planes, globals);
    const py::ssize_t count = planes.shape(0);
    py::dict arrays;
    std::vector<std::pair<float*, size_t>> places;
    for (const OutputShape& output : outputs_) {
      const py::ssize_t size = (output.spatial ? shape.area() : 1) * output.channels;
      py::array_t<float> array({count, size});
      places.emplace_back(array.mutable_data(), size);
      arrays[py::str(output.name)] = array;
    }

    const auto pieces = static_cast<int>((count + kRowsAtOnce - 1) / kRowsAtOnce);
    std::atomic<py::ssize_t> next = 0;
    LongCall call;
    const auto work = [&](int, const std::atomic<bool>& failed) {
      Inference inference;
      for (py::ssize_t first = 0; !failed && (first = next.fetch_add(kRowsAtOnce)) < count;) {
        if (call.should_stop()) next = count;
        const int rows = static_cast<int>(std::min<py::ssize_t>(kRowsAtOnce, count - first));
        inference.input = packed(planes.data(first), globals.data(first), rows, shape);
        backend_->submit(inference);
        backend_->wait(inference);
        for (size_t i = 0; i < places.size(); ++i)
          std::ranges::copy(inference.outputs[i], places[i].first + first * places[i].second);
      }
    };
    call.run([&] { run_parallel(std::min(threads, pieces), work); });
    return arrays;
  }

 private:
  struct OutputShape {
    std::string name;
    bool spatial;
    int channels;
  };

  Shape checked_shape(const FloatArray& planes, const FloatArray& globals) const {
    const auto fits = [&](int axis) {
      return planes.shape(axis) >= kMinSize && planes.shape(axis) <= kMaxSize;
    };
    if (planes.ndim() != 4 || planes.shape(1) != planes_ || !fits(2) || !fits(3)) {
      throw UsageError("planes must be [count, {}, height, width], with sides from {} to {}",
                       planes_, kMinSize, kMaxSize);
    }
    if (globals.ndim() != 2 || globals.shape(0) != planes.shape(0) ||
        globals.shape(1) != globals_) {
      throw UsageError("globals must be [{}, {}]", planes.shape(0), globals_);
    }
    return {static_cast<int>(planes.shape(3)), static_cast<int>(planes.shape(2))};
  }

  InputRows packed(const float* planes, const float* globals, int count, Shape shape) const {
    const size_t area = shape.area();
    const size_t words = plane_words(planes_);
    InputRows rows{shape.width, shape.height, count, std::vector<uint32_t>(count * words * area),
                   std::vector<float>(globals, globals + count * globals_)};
    bool is_binary = true;
    bool is_unpadded = true;
    for (int row = 0; row < count; ++row) {
      for (int plane = 0; plane < planes_; ++plane) {
        const size_t first = (row * words + plane / kPlanesPerWord) * area;
        for (uint32_t& word : std::span(rows.planes).subspan(first, area)) {
          is_binary &= *planes == 0 || *planes == 1;
          is_unpadded &= plane > 0 || *planes == 1;
          word |= static_cast<uint32_t>(*planes++ == 1) << plane % kPlanesPerWord;
        }
      }
    }
    if (!is_binary) throw UsageError("planes must hold only 0 and 1");
    if (!is_unpadded)
      throw UsageError("plane 0 must be all ones: the engine takes no padded boards");
    return rows;
  }

  std::unique_ptr<Backend> backend_;
  int planes_;
  int globals_;
  std::vector<OutputShape> outputs_;
};

template <typename Make>
Model without_gil(const Make& make) {
  Model model;
  LongCall().run([&] { model = make(); });
  return model;
}

Model new_network(const std::vector<Assignment>& arguments) {
  const Settings settings(GivenSettings{.values = arguments});
  const uint64_t seed = settings.engine.seed < 0 ? fresh_seed() : settings.engine.seed;
  return without_gil([&] { return settings.net.make_network(seed); });
}

}  // namespace

void bind_networks(py::module_& module) {
  py::class_<Model>(module, "Model", py::module_local())
      .def_readonly("notes", &Model::notes)
      .def_readonly("encoder", &Model::encoder)
      .def_readonly("decoder", &Model::decoder)
      .def("features",
           [](const Model& model, const std::vector<const GameInProgress*>& games) {
             return features_of(games, encoder_for(model));
           })
      .def("parameter_count", &Model::parameter_count)
      .def("graph", &graph_text)
      .def("tensors", &tensors_of)
      .def("with_tensors", &with_tensors)
      .def("serialise", [](const Model& model) { return py::bytes(serialise_network(model)); });
  py::class_<Runner>(module, "Runner", py::module_local())
      .def(py::init<const Model&, const std::string&>())
      .def("run", &Runner::run);
  module.def("load_network",
             [](const Path& path) { return without_gil([&] { return load_network(path); }); });
  module.def("parse_network",
             [](const std::string& bytes) { return parse_network(bytes, "in memory"); });
  module.def("built_in_network", &built_in_network);
  module.def("is_network_name", &is_network_name);
  module.def("named_network", [](const std::string& name) {
    return without_gil([&] { return named_network(name); });
  });
  module.def("new_network", &new_network);
  module.def("features", [](const std::vector<const GameInProgress*>& games) {
    return features_of(games, default_encoder());
  });
  module.def("score_unit", &score_unit);
  module.def("core_count", &core_count);
}

}  // namespace keima::python
