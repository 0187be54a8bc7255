#pragma once
#include "traces/text/header.h"
#include "traces/trace.h"

namespace ampflow::traces {

// A trace that is read from delimited text.
class TableTrace : public Trace {
 public:
  virtual void add_file(ByteStream& text, const Header& header, const Spelling& spelling) = 0;
  // For TraceFacts::notes, before finish().
  virtual void add_note(std::string sentence) = 0;
  virtual void finish() = 0;
};

}  // namespace ampflow::traces
