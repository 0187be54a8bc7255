#pragma once

namespace ampflow::cli {

// Keeps the libraries from work that a short run would notice. Call it before any thread starts.
void tune_libraries();

}  // namespace ampflow::cli
