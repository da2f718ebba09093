#pragma once

#include <string_view>

#include "records/servers/converter.h"

// The formats of Tygem (GIB), WBaduk (NGF) and Pandanet (UGF). None has a published specification.
namespace keima {

// Visits each game and gives true, if the bytes are in one of them. Throws "line N: …".
bool parse_server_records(std::string_view bytes, const SgfTreeVisitor& visit);

// Whether the first lines of a file are in that format.
bool looks_like_gib(RecordLines lines);
bool looks_like_ngf(RecordLines lines);
bool looks_like_ugf(RecordLines lines);

// The lines of one game.
SgfTree read_gib(RecordLines lines);
SgfTree read_ngf(RecordLines lines);
SgfTree read_ugf(RecordLines lines);

}  // namespace keima
