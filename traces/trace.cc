#include "traces/trace.h"

#include <array>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/aft/frames.h"
#include "traces/aft/reader.h"
#include "traces/dbql_log.h"
#include "traces/text/decoder.h"
#include "traces/trace_csv.h"

namespace ampflow::traces {
namespace {

[[noreturn]] void refuse_unknown(const std::string& file, std::string_view head) {
  if (trimmed(head).empty())
    throw InputError({.where = file, .what = "the file is empty", .fix = "export it again"});
  if (head.find('\0') != std::string_view::npos) {
    throw InputError({.where = file,
                      .what = "this is not UTF-8 text",
                      .fix = "save it as CSV UTF-8, or name its encoding: --encoding utf-16le"});
  }
  throw InputError(
      {.where = file + ", line 1",
       .what = "found no header of a DBQL export or a trace",
       .fix = "start with a row of column names, separated by commas, semicolons, tabs or |: StartTime, "
              "FirstRespTime, NumOfActiveAMPs and AMPCPUTime for DBQL, or request and at_s for a trace. For "
              "a BTEQ report, export again after .SET SEPARATOR '|'"});
}

}  // namespace

std::unique_ptr<Trace> read_trace(std::span<const std::string> paths, const ReadOptions& options) {
  const std::array schemas = {trace_csv_schema(), dbql_schema()};
  std::unique_ptr<TableTrace> trace;
  bool is_log = false;
  for (const std::string& path : paths) {
    std::unique_ptr<ByteStream> bytes = open_bytes(path, options.progress);
    if (bytes->peek().starts_with(aft::kSignature.substr(0, 4))) {
      if (paths.size() == 1) return aft::open_trace(std::move(bytes), path);
      throw InputError({.where = bytes->name(),
                        .what = "a binary trace cannot be read together with other inputs",
                        .fix = "import all of their sources in one command; ampflow import F.aft -o F.csv "
                               "turns a binary trace back into a source"});
    }
    const std::unique_ptr<ByteStream> text = decoded(std::move(bytes), options.encoding);
    const std::optional<Header> header = find_header(text->name(), text->peek(), schemas);
    if (!header) refuse_unknown(text->name(), text->peek());

    const bool file_is_log = header->schema.data() == dbql_schema().data();
    if (trace && file_is_log != is_log) {
      throw InputError({.where = text->name(),
                        .what = "a DBQL export and a trace cannot be replayed together",
                        .fix = "give files of one kind"});
    }
    is_log = file_is_log;
    if (!trace) trace = is_log ? make_dbql_log() : make_trace_csv();
    trace->add_file(*text, *header, options.spelling);
  }
  trace->finish();
  return trace;
}

}  // namespace ampflow::traces
