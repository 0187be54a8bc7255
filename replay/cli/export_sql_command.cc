#include "core/input_error.h"
#include "core/text.h"
#include "replay/cli/command.h"
#include "replay/report/output_file.h"
#include "traces/export_script.h"
#include "traces/text/timestamps.h"

namespace ampflow::cli {
namespace {

Nanos instant_of(const std::string& option, const std::string& text) {
  for (const char* rest : {"", ":00", " 00:00:00"}) {
    const auto stamp = traces::parse_timestamp(text + rest, traces::DateOrder::kUnknown);
    if (stamp && stamp->offset_ns == 0) return stamp->local_ns;
  }
  throw InputError({.where = option,
                    .what = "cannot read this time",
                    .found = excerpt(text),
                    .fix = "give 2026-03-14 or \"2026-03-14 08:30\", on the database's clock"});
}

class ExportSqlCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    list.add({"--from", "TIME", "The start of the period, such as 2026-03-14; the default is yesterday"},
             from_);
    list.add({"--to", "TIME", "Its end, which is not part of it; the default is a day later"}, to_);
    list.add({.name = "--pdcr", .meaning = "Read the history in PDCRINFO, and not DBC"}, choices_.pdcr);
    list.add({.name = "--plain", .meaning = "Print only the SQL, for a tool other than BTEQ"},
             choices_.plain_sql);
    list.add({"--without", "COLUMN", "Leave out a column that your system lacks, or that is private"},
             choices_.without);
    list.add({"-o,--out", "FILE", "The default is standard output"}, out_);
  }

  Answer run() override {
    if (from_.empty() && !to_.empty())
      throw InputError({.where = "--to", .what = "the period has no start", .fix = "add --from"});
    if (!from_.empty()) {
      const Nanos from_ns = instant_of("--from", from_);
      const Nanos to_ns = to_.empty() ? from_ns + kDay : instant_of("--to", to_);
      if (to_ns <= from_ns) {
        throw InputError({.where = "--to",
                          .what = "the period is empty",
                          .found = excerpt(to_),
                          .fix = "give a time after --from; a date means the midnight that begins it"});
      }
      choices_.period = {from_ns, to_ns};
    }
    const std::string script = traces::export_script(choices_);
    report::OutputFile file(out_);
    file.write(script);
    file.commit();
    return {};
  }

 private:
  std::string from_;
  std::string to_;
  std::string out_ = "-";
  traces::ExportChoices choices_;
};

const Registered kCommand(
    {.place = 15,
     .name = "export-sql",
     .purpose = "Print a BTEQ script that exports a log",
     .examples = "  ampflow export-sql > export.bteq\n"
                 "  ampflow export-sql --pdcr --from 2026-03-09 --to 2026-03-16 --plain",
     .make = make_command<ExportSqlCommand>});

}  // namespace
}  // namespace ampflow::cli
