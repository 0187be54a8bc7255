#pragma once
#include "traces/text/header.h"
#include "traces/trace.h"

namespace ampflow::traces {

// A trace that is read from delimited text.
class TableTrace : public Trace {
 public:
  virtual void add_file(ByteStream& text, const Header& header, const Spelling& spelling) = 0;
  virtual void finish() = 0;
};

}  // namespace ampflow::traces
