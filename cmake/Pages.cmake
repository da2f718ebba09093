# keima_page(SOURCE MACRO HTML … STYLE … SCRIPTS …) joins the parts of a web page into one file,
# and defines MACRO as its path in SOURCE, which embeds it. For scripts/lint it writes, in pages/
# of the build folder, a list of the scripts and a TypeScript project of them.
function(keima_page source macro)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HTML;STYLE" "SCRIPTS")
  file(READ "${arg_HTML}" page)
  file(READ "${arg_STYLE}" style)
  set(script "")
  set(paths "")
  foreach(part IN LISTS arg_SCRIPTS)
    file(READ "${part}" text)
    string(APPEND script "${text}\n")
    cmake_path(ABSOLUTE_PATH part NORMALIZE)
    list(APPEND paths "${part}")
  endforeach()
  list(JOIN paths "\n" lines)
  list(JOIN paths "\", \"" paths)
  string(TOLOWER "${macro}" name)
  file(WRITE "${PROJECT_BINARY_DIR}/pages/${name}.txt" "${lines}\n")
  file(WRITE "${PROJECT_BINARY_DIR}/pages/${name}.json"
    "{\"extends\": \"${PROJECT_SOURCE_DIR}/tsconfig.json\", \"files\": [\"${paths}\"]}\n")

  string(REPLACE "/*STYLE*/" "${style}" page "${page}")
  string(REPLACE "/*SCRIPT*/" "${script}" page "${page}")

  set(joined "${CMAKE_CURRENT_BINARY_DIR}/${source}.html")
  file(WRITE "${joined}.new" "${page}")
  file(COPY_FILE "${joined}.new" "${joined}" ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               "${arg_HTML}" "${arg_STYLE}" ${arg_SCRIPTS})
  set_source_files_properties("${source}" PROPERTIES
    COMPILE_DEFINITIONS "${macro}=\"${joined}\"" OBJECT_DEPENDS "${joined}")
endfunction()
