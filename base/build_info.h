#pragma once

namespace keima {

const char* version();
const char* commit();
// Equal in two binaries only if they were built from the same interfaces.
const char* build_id();

}  // namespace keima
