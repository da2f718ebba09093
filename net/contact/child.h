#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.h"
#include "net/contact/trial.h"

// Trials run in a child process, since one illegal access spoils CUDA for a whole process, and
// nothing but its end stops a kernel that hangs.
namespace keima {

// A program that is given this one argument must call `serve_trials`, and then end.
constexpr std::string_view kServeTrialsArgument = "--serve-trials";
// Reads a request from stdin, and writes each result to stdout.
void serve_trials();

// The program that serves trials. Unless it is set, it is the `keima` beside this process's own.
const Path& trial_program();
void set_trial_program(Path program);
// LibTorch's library is loaded only by the programs beside it, and so never by Python.
bool may_load_libtorch();

struct TrialLimits {
  double seconds = 50;  // For all the candidates together.
  // A candidate that makes no progress for this long has hung. A back end may take twice as long to
  // start, since it may have large libraries to load.
  double silent_seconds = 12;

  // The most that one candidate may spend on timing ever larger batches on one board.
  double seconds_per_board() const { return seconds / 10; }
};

// Calls `on_trial` for each candidate in turn, until it gives false or the time is up. After a
// candidate has failed, the rest go on in a new child.
void run_trials(const Model& model, const std::string& device, std::vector<Candidate> candidates,
                const TrialLimits& limits, const std::function<bool(Trial)>& on_trial);

}  // namespace keima
