#include "replay/cli/shared_options.h"
#include "replay/study/single_replay.h"

namespace ampflow::cli {
namespace {

class ReplayCommand final : public Command {
 public:
  void describe(OptionList& list) override { add_replay_options(list, options_); }
  Answer run() override {
    return study::replay_and_report(options_, std::bind_front(&Options::read_inputs, &options_));
  }

 private:
  Options options_;
};

const Registered kCommand({.place = 20,
                           .name = "replay",
                           .purpose = "Replay a DBQL export or a trace",
                           .examples = "  ampflow replay dbql.csv\n"
                                       "  ampflow replay dbql.csv --logged system.nodes=4 --logged "
                                       "system.cores_per_node=24 --set awt.total=120",
                           .make = make_command<ReplayCommand>});

}  // namespace
}  // namespace ampflow::cli
