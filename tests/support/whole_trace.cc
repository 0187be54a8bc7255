#include "tests/support/whole_trace.h"

#include <algorithm>

#include "core/input_error.h"

namespace ampflow::test {

WholeTrace read_whole(const std::string& path, bool with_labels) {
  const auto trace = traces::read_trace(std::span(&path, 1), {});
  Settings settings;
  trace->settle_system(settings, false);
  WholeTrace whole;
  const auto source = trace->requests(with_labels);
  RequestBatch batch;
  for (source->read(batch); !batch.requests.empty(); source->read(batch)) {
    auto step = batch.steps.begin();
    std::string_view labels = batch.labels;
    for (const Request& request : batch.requests) {
      whole.requests.push_back({request, {step, step + request.step_count}});
      step += request.step_count;
      std::ranges::copy(split_labels(labels.substr(0, request.label_bytes)),
                        whole.labels.emplace_back().begin());
      labels.remove_prefix(request.label_bytes);
    }
  }
  trace->read_to_end();
  whole.names = trace->names();
  whole.facts = trace->facts();
  return whole;
}

WholeTrace read_bytes(const std::string& bytes) {
  const Workspace workspace;
  workspace.write("input", bytes);
  return read_whole(workspace.path("input"));
}

std::string refusal_of(const std::string& bytes) {
  try {
    read_bytes(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace ampflow::test
