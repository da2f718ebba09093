#include "base/build_info.h"

#include "build_stamp.h"

namespace keima {

const char* version() { return KEIMA_VERSION; }
const char* commit() { return KEIMA_COMMIT; }
const char* build_id() { return KEIMA_BUILD_ID; }

}  // namespace keima
