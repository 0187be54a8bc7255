// awt_waits INPUT...   Replays a log or a trace, and counts the requests that waited for an AMP worker task.
#include <iostream>

#include "replay/engine/engine.h"
#include "traces/trace.h"
#include "traces/work/work.h"

namespace {

struct AwtWaits final : ampflow::Observer {
  std::uint64_t requests = 0;
  std::uint64_t waited = 0;

  void request_ended(const ampflow::RequestResult& result,
                     const ampflow::RequestDetail& /*detail*/) override {
    ++requests;
    if (result.waits.awt_ns > 0) ++waited;
  }
};

AwtWaits count_waits(const std::vector<std::string>& inputs) {
  using namespace ampflow;
  const auto trace = traces::read_trace(inputs, {});
  Settings settings;  // the defaults, to which a log adds what it shows of its system
  trace->settle_system(settings, /*what_if=*/false);

  const traces::Work work(*trace, settings);
  const System system(settings, work.names(), trace->facts().origin_day);
  AwtWaits waits;
  const std::vector<Observer*> observers = {&waits};
  engine::replay(system, *work.requests(/*with_labels=*/false), observers, numa::Topology(), {});
  trace->read_to_end();
  return waits;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const AwtWaits waits = count_waits({argv + 1, argv + argc});
    std::cout << waits.waited << " of " << waits.requests << " requests waited for an AWT\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
