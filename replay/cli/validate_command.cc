#include "replay/cli/shared_options.h"
#include "replay/study/single_replay.h"

namespace ampflow::cli {
namespace {

class ValidateCommand final : public Command {
 public:
  void describe(OptionList& list) override { add_replay_options(list, options_); }
  Answer run() override { return study::validate_log(options_); }

 private:
  Options options_;
};

const Registered kCommand(
    {.place = 17,
     .name = "validate",
     .purpose = "Put a log beside its replay, and say whether to trust what-ifs from it",
     .examples = "  ampflow validate exports\n"
                 "  ampflow validate dbql.csv sawt.csv --system site.toml",
     .make = make_command<ValidateCommand>});

}  // namespace
}  // namespace ampflow::cli
