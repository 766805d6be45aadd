// The program's commands. Each function gives a Command its options and its action, and the list
// in commands.cpp gives it its name.
#pragma once

#include "cli/support/command.hpp"

namespace lockstep {

struct Control;

/// Runs the command that the program's arguments name.
void dispatch(int argc, const char* const* argv);

void declare_backtest(Command& command);
void declare_backup(Command& command);
void declare_calibration(Command& command);
void declare_check(Command& command);
void declare_completion(Command& command);
void declare_control(Command& command, const Control& control);
void declare_data_download(Command& command);
void declare_data_export(Command& command);
void declare_data_import(Command& command);
void declare_data_list(Command& command);
void declare_data_show(Command& command);
void declare_demo(Command& command);
void declare_doctor(Command& command);
void declare_exchange(Command& command);
void declare_explain(Command& command);
void declare_init(Command& command);
void declare_manual(Command& command);
void declare_montecarlo(Command& command);
void declare_optimize(Command& command);
void declare_rerun(Command& command);
void declare_run(Command& command);
void declare_status(Command& command);
void declare_strategy(Command& command);
void declare_study(Command& command);
void declare_sweep(Command& command);
void declare_trades(Command& command);
void declare_walkforward(Command& command);

}  // namespace lockstep
