keima_module(base
  SOURCES build_info.cpp gzip_reader.cpp random.cpp text.cpp thread_pool.cpp
  COLD config_file.cpp csv.cpp encoding.cpp options.cpp zip_reader.cpp os/file_search.cpp
       os/files.cpp os/line_reader.cpp os/process.cpp os/programs.cpp os/replacing.cpp
       os/shared_files.cpp os/system.cpp os/write_guard.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE miniz::miniz spdlog::spdlog tomlplusplus::tomlplusplus utf8proc::utf8proc ZLIB::ZLIB
          ICU::i18n ICU::uc ${CMAKE_DL_LIBS})

# Every preset is built in, so that each kind of install has them.
file(GLOB preset_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(presets "")
foreach(file IN LISTS preset_files)
  get_filename_component(name "${file}" NAME_WLE)
  file(READ "${file}" text)
  string(APPEND presets "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/presets.inc" CONTENT "@presets@" @ONLY)
target_include_directories(keima_base_cold PRIVATE "${PROJECT_BINARY_DIR}/generated")

# Runs on every build, and touches its header only when the commit or a header has changed.
set(stamp "${PROJECT_BINARY_DIR}/generated/build_stamp.h")
add_custom_target(keima_build_stamp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${stamp}"
          "-DVERSION=${PROJECT_VERSION}" -P "${PROJECT_SOURCE_DIR}/cmake/BuildStamp.cmake"
  BYPRODUCTS "${stamp}"
  VERBATIM)
add_dependencies(keima_base keima_build_stamp)
target_include_directories(keima_base PRIVATE "${PROJECT_BINARY_DIR}/generated")
