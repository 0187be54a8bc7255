#pragma once

namespace ampflow::cli {

// Exit statuses.
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;

// Sets up the process, and keeps the libraries from work that a short run would notice.
// Call it before any thread starts.
void start_up();

// Any thread may call it. Like a kill, it leaves no file that is not whole.
[[noreturn]] void exit_out_of_memory();

}  // namespace ampflow::cli
