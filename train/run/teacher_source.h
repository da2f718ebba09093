#pragma once

#include <optional>

#include "selfplay/distil/given_games.h"
#include "train/run/data_source.h"

namespace keima {

// The name that labels and a student's file know a teacher by.
std::string teacher_name(const Model& teacher);

// The games under these paths, for a teacher to label. Throws if a path has none.
std::vector<GivenGame> games_to_relabel(const std::vector<Path>& roots);

// Has the teacher label positions into the run's shards, in turns with training, and takes in
// other workers' labels too. Without `games` it makes its own, and never runs out. With them, it
// becomes a fixed set once all are labelled.
std::unique_ptr<DataSource> make_teacher_source(const RunFolder& run, const RunSettings& settings,
                                                const Model& network, const Model& teacher,
                                                std::optional<std::vector<GivenGame>> games);

}  // namespace keima
