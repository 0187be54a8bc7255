#pragma once
#include <string>
#include <vector>

#include "core/request.h"
#include "core/timetable.h"

namespace ampflow::report {

// A sentence for each sort of setting that was given and can have no effect at any time of the week. They are
// not refused, since one system file serves many inputs and what-ifs.
std::vector<std::string> idle_setting_notes(const Settings& settings, const TraceNames& names,
                                            const Timetable& timetable);

}  // namespace ampflow::report
