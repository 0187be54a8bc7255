#pragma once
#include <memory>

#include "traces/trace.h"

namespace ampflow::traces::aft {

// Reads the header now, and the requests as they are asked for, in constant memory. `path` is where `bytes`
// came from, for a second pass.
std::unique_ptr<Trace> open_trace(std::unique_ptr<ByteStream> bytes, std::string path);

}  // namespace ampflow::traces::aft
