#pragma once
#include <string>
#include <string_view>

namespace ampflow::fuzz {

// A binary trace whose checksums hold, so that a mutation reaches what lies behind them.
//
// Bytes that begin as a binary trace only get new checksums. Any others are lines that spell one out, and are
// compressed too: H, B or E begins a frame, name=1,2,3 is a column of numbers (with a point, of doubles), and
// name:a|b one of text.
std::string framed(std::string_view bytes);

}  // namespace ampflow::fuzz
