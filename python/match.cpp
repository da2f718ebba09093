// keima.match.

#include <cmath>

#include "api/match_session.h"
#include "python/bindings.h"
#include "python/function_evaluator.h"
#include "python/long_call.h"

namespace keima::python {
namespace {

using py::literals::operator""_a;

// It gives what json.loads would make of the program's output.
py::object to_python(const nlohmann::ordered_json& json) {
  if (json.is_object()) {
    py::dict dict;
    for (const auto& [key, value] : json.items()) dict[lenient_text(key)] = to_python(value);
    return dict;
  }
  if (json.is_array()) {
    py::list list;
    for (const auto& value : json) list.append(to_python(value));
    return list;
  }
  if (json.is_string()) return lenient_text(json.get<std::string>());
  if (json.is_boolean()) return py::bool_(json.get<bool>());
  if (json.is_number_integer()) return py::int_(json.get<int64_t>());
  if (json.is_number() && std::isfinite(json.get<double>())) return py::float_(json.get<double>());
  return py::none();
}

// The factory is called without the GIL, so it refers to the network and does not own it.
CompetitorFactory factory_for(const py::object& network, const std::string& description) {
  if (const Model* model = as_model(network)) {
    return [model](const std::string& name, const EngineOptions& engine,
                   const PlayerSettings& settings) {
      return network_player(name, *model, engine, settings);
    };
  }
  return [function = py::handle(network), description](
             const std::string& name, const EngineOptions& engine, const PlayerSettings& settings) {
    const py::gil_scoped_acquire gil;
    const auto owned = py::reinterpret_borrow<py::object>(function);
    return evaluator_player(name, description, function_evaluator(owned, engine), settings);
  };
}

// A spec is taken as a path, since a file's name need not be UTF-8.
void add_spec(MatchRequest& request, const std::string& name, const Path& spec,
              const std::vector<Assignment>& settings) {
  request.players.push_back({name, spec.string(), settings});
}

void add_network(MatchRequest& request, const std::string& name, const py::object& network,
                 const std::string& description, const std::vector<Assignment>& settings) {
  request.players.push_back({name, description, settings, factory_for(network, description)});
}

py::object play_match(const MatchRequest& request, const py::object& progress) {
  int64_t played = 0;
  int64_t total = 0;
  const auto report = [&] {
    return progress(py::dict("games"_a = played, "total"_a = total)).cast<bool>();
  };
  nlohmann::ordered_json result;
  LongCall call(report);
  call.run([&] {
    MatchSession session(request);
    total = session.games_to_play();
    result = to_json(session.play([&] {
      played = session.games_played();
      return call.should_stop();
    }));
    played = session.games_played();
  });
  report();
  return to_python(result);
}

}  // namespace

void bind_match(py::module_& module) {
  py::class_<MatchRequest>(module, "MatchRequest", py::module_local())
      .def(py::init())
      .def("add_spec", &add_spec)
      .def("add_network", &add_network, py::keep_alive<1, 3>())
      .def_readwrite("settings", &MatchRequest::settings)
      .def_readwrite("games", &MatchRequest::games)
      .def_readwrite("sprt", &MatchRequest::sprt)
      .def_readwrite("anchor", &MatchRequest::anchor)
      .def_readwrite("openings", &MatchRequest::openings)
      .def_readwrite("out", &MatchRequest::out);
  module.def("match", &play_match);
}

}  // namespace keima::python
