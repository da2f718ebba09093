find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)

# build/python/keima is the package as it would be installed, with links for copies.
set(package "${CMAKE_CURRENT_BINARY_DIR}/keima")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/keima"
     keima/*.py keima/*.pyi keima/py.typed)
foreach(source IN LISTS sources)
  get_filename_component(folder "${package}/${source}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/keima/${source}" "${package}/${source}" SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY "${package}/bin")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/keima" "${package}/bin/keima" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/configs" "${package}/configs" SYMBOLIC)

# The bindings are compiled as one batch, so a precompiled header would serve only once.
keima_code_kind(bindings LIGHT LIBRARIES pybind11::module spdlog::spdlog fmt::fmt)
pybind11_add_module(keima_python MODULE NO_EXTRAS
  function_evaluator.cpp game_in_progress.cpp games.cpp long_call.cpp match.cpp module.cpp
  networks.cpp records.cpp search.cpp selfplay.cpp)
set_target_properties(keima_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
target_link_libraries(keima_python PRIVATE keima_api)
# An RPATH, unlike a RUNPATH, lets conda's Python supply its own libstdc++. The system's would
# otherwise be loaded first, and be too old for a PyTorch that is imported later.
target_link_options(keima_python PRIVATE LINKER:--disable-new-dtags)
keima_compile_as(keima_python bindings)
add_dependencies(keima_python keima)
