#include "gtp/gtp_options.h"

namespace keima {

void GtpOptions::declare(Options& options) {
  options.add("gtp.ponder", ponder, "Think during the opponent's turn");
  options.add_words("gtp.name", name, "The reply to `name`");
  options.add_words("gtp.version", version, "The reply to `version`, if not Keima's own");
}

}  // namespace keima
