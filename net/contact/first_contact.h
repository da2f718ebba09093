#pragma once

#include <string>
#include <vector>

#include "net/contact/child.h"
#include "net/contact/trial.h"

namespace keima {

// Which candidates may run a network on one GPU or stand-in, as the settings spell it.
struct ContactRequest {
  std::string device;
  std::string backend = "auto";
  std::string precision = "auto";
  std::string graphs = "auto";
  // With no seconds, it only looks up what is known.
  TrialLimits limits = {};
  bool afresh = false;  // Every candidate is tried again, whatever is kept.
  // If none has passed, those that met trouble are tried again before they are due.
  bool insists = true;
  double pause_seconds = 60;  // The least time between two such tries in one process.
};

// The name of a GPU, such as "NVIDIA H100", or of a stand-in.
std::string card_name(const std::string& device);

// A trial for each candidate that the request allows. Those that are not kept for this card,
// driver, build and kind of network are made now, with progress in the log. Once one has passed,
// the same request gives the same answer for as long as the process lives. It throws only if the
// card is missing or no back end has what is asked for.
std::vector<Trial> first_contact(const Model& model, const ContactRequest& request);

// Each different outcome, with the candidates that had it.
std::string failures_text(const std::vector<Trial>& trials);

}  // namespace keima
