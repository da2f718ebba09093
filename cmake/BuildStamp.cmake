# Writes the version, the commit, and a hash of the headers that the program and the Torch library
# must agree on.
execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY "${SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
                RESULT_VARIABLE failed)
if(failed)
  set(commit unknown)
endif()

file(GLOB_RECURSE headers
     "${SOURCE_DIR}/base/*.h" "${SOURCE_DIR}/net/*.h" "${SOURCE_DIR}/train/learner/*.h")
set(hashes "")
foreach(header IN LISTS headers)
  file(SHA1 "${header}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA1 build_id "${hashes}")

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#define KEIMA_VERSION "@VERSION@"
#define KEIMA_COMMIT "@commit@"
#define KEIMA_BUILD_ID "@build_id@"
]])
