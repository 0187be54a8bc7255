#include <algorithm>

#include "core/system.h"
#include "core/text.h"
#include "hashmap/bucket_map.h"
#include "replay/cli/shared_options.h"
#include "replay/report/progress_bar.h"
#include "replay/report/skew_report.h"
#include "replay/study/scenario.h"

namespace ampflow::cli {
namespace {

analysis::TableMap map_of(const Settings& settings, const std::string& table_name) {
  const System system(settings, {});
  const auto table = settings.tables.find(lower_case(table_name));
  const bool has_own_map = table != settings.tables.end() && table->second.amps > 0;
  const int amps = has_own_map ? std::min(table->second.amps, system.amps) : system.amps;
  return {amps, system.bucket_bits, hashmap::make_bucket_map(amps, system.bucket_bits, system.site_map)};
}

std::string run_skew(const Options& options, const std::vector<std::string>& candidates,
                     const std::string& table) {
  const study::Scenario scenario(options);
  report::ProgressBar bar;
  analysis::SkewQuestion question{.path = options.inputs[0],
                                  .encoding = options.encoding,
                                  .spelling = options.spelling,
                                  .progress = [&](double done) { bar.show("Reading", done); },
                                  .keys = candidates,
                                  .map = map_of(scenario.settle(nullptr), table),
                                  .earlier_map = map_of(scenario.described(), table)};
  if (question.earlier_map->owners == question.map.owners) question.earlier_map.reset();

  const std::vector<analysis::KeySkew> keys = analysis::measure_skew(question);
  if (!table.empty()) return report::skew_toml(table, keys[0]);
  return options.json ? report::skew_json(question, keys) : report::skew_text(question, keys);
}

class SkewCommand final : public Command {
 public:
  void describe(OptionList& list) override {
    add_only_input(list, options_, "ROWS", "A table's rows as CSV; plain, gzip or zstd; - is standard input");
    list.add({.name = "--key",
              .value = "COLUMN[,COLUMN]",
              .meaning = "A candidate primary index; repeat it to compare several",
              .required = true},
             keys_);
    add_json(list, options_);
    list.add({.name = "--table",
              .value = "NAME",
              .meaning = "Print the first key's amp_rows as TOML for this table",
              .excludes = "--json"},
             table_);
    add_table_options(list, options_);
    add_system_options(list, options_);
    add_what_if_options(list, options_);
  }
  Answer run() override { return {run_skew(options_, keys_, table_)}; }

 private:
  Options options_;
  std::vector<std::string> keys_;
  std::string table_;
};

const Registered kCommand(
    {.place = 110,
     .name = "skew",
     .purpose = "Count rows per AMP for candidate primary indexes",
     .examples = "  ampflow skew sales.csv --key store_id --key store_id,sale_date\n"
                 "  ampflow skew sales.csv --key sale_id --logged system.nodes=4 --set system.nodes=8",
     .make = make_command<SkewCommand>});

}  // namespace
}  // namespace ampflow::cli
