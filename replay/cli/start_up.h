#pragma once

namespace ampflow::cli {

// Sets up the process, and keeps the libraries from work that a short run would notice.
// Call it before any thread starts.
void start_up();

}  // namespace ampflow::cli
