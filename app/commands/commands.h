#pragma once

#include "app/parser.h"

namespace keima {

Command train_command();
Command learn_command();
Command selfplay_command();
Command games_command();
Command sgf_command();
Command gtp_command();
Command serve_command();
Command review_command();
Command endgame_command();
Command solve_command();
Command duplicate_command();
Command analysis_command();
Command match_command();
Command rate_command();
Command compare_command();
Command net_list_command();
Command net_get_command();
Command net_use_command();
Command net_new_command();
Command net_info_command();
Command net_eval_command();
Command bench_command();
Command devices_command();
Command options_command();

}  // namespace keima
