#include "traces/trace.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "core/input_error.h"
#include "core/text.h"
#include "traces/aft/frames.h"
#include "traces/aft/reader.h"
#include "traces/csv/columns.h"
#include "traces/csv/trace_csv.h"
#include "traces/input_tables.h"
#include "traces/log/dbql_log.h"

namespace ampflow::traces {
namespace {

// The tables of a log, or trace CSVs, as one trace.
class JoinedTables {
 public:
  explicit JoinedTables(const ReadOptions& options) : options_(options) {}

  void add(ByteStream& text, const Header& header) {
    const bool file_is_log = header.schema.data() != trace_csv_schema().data();
    if (tables_ > 0 && file_is_log != is_log_) {
      throw InputError({.where = text.name(),
                        .what = "a DBQL export and a trace cannot be replayed together",
                        .fix = "give files of one kind"});
    }
    is_log_ = file_is_log;
    if (tables_ == 0) trace_ = is_log_ ? make_dbql_log() : make_trace_csv();
    trace_->add_file(text, header, options_.spelling);
    ++tables_;
  }

  std::unique_ptr<Trace> finish(const std::string& first_path, const std::vector<std::string>& notes) {
    if (tables_ == 0) {
      throw InputError(
          {.where = printable(first_path),
           .what = fmt::format("found no rows of a DBQL export or a trace. {}", fmt::join(notes, " ")),
           .fix = "`ampflow export-sql` prints a script that exports them; Google's dumper needs "
                  "--assessment"});
    }
    for (const std::string& note : notes) trace_->add_note(note);
    trace_->finish();
    return std::move(trace_);
  }

 private:
  const ReadOptions& options_;
  std::unique_ptr<TableTrace> trace_;
  std::size_t tables_ = 0;
  bool is_log_ = false;
};

}  // namespace

std::unique_ptr<Trace> read_trace(std::span<const std::string> paths, const ReadOptions& options) {
  std::vector<Schema> schemas = {trace_csv_schema()};
  schemas.insert(schemas.end(), log_schemas().begin(), log_schemas().end());
  JoinedTables joined(options);
  InputTables inputs(schemas, options,
                     [&](ByteStream& text, const Header& header) { joined.add(text, header); });
  for (const std::string& path : paths) {
    if (std::error_code unknown; path != "-" && std::filesystem::is_directory(path, unknown)) {
      inputs.add_folder(path);
      continue;
    }
    std::unique_ptr<ByteStream> bytes = unpacked(open_file(path, options.progress));
    if (!bytes->peek().starts_with(aft::kSignature.substr(0, 4))) {
      inputs.add_file(path, std::move(bytes), paths.size() == 1);
    } else if (paths.size() == 1) {
      return aft::open_trace(std::move(bytes), path);
    } else {
      throw InputError({.where = bytes->name(),
                        .what = "a binary trace cannot be read together with other inputs",
                        .fix = "import all of their sources in one command; ampflow import F.aft -o F.csv "
                               "turns a binary trace back into a source"});
    }
  }
  return joined.finish(paths.front(), inputs.notes());
}

}  // namespace ampflow::traces
