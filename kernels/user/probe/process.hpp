// The interface between the probe's two units, and the format of what it prints.
#pragma once

namespace lockstep_probe {

/// Marks the lines that the probe prints, since the strategy may print too. A key and a value
/// follow.
inline constexpr const char* line_start = "lockstep-probe ";

void print(const char* key, const char* value);
void print(const char* key, double value);

/// True once a slow strategy has had its share of the processor.
bool is_out_of_time();

void run();

}  // namespace lockstep_probe
