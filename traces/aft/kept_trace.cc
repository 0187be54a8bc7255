#include "traces/aft/kept_trace.h"

#include <algorithm>

#include "traces/aft/reader.h"
#include "traces/aft/writer.h"
#include "traces/scratch_file.h"

namespace ampflow::traces::aft {
namespace {

class ScratchStream final : public ByteStream {
 public:
  explicit ScratchStream(const ScratchFile& file) : ByteStream("the copy of the input"), file_(file) {}

 private:
  std::string_view read() override {
    chunk_.resize(std::min<std::uint64_t>(kChunkBytes, file_.size() - offset_));
    file_.read(offset_, std::as_writable_bytes(std::span(chunk_)));
    offset_ += chunk_.size();
    return chunk_;
  }

  const ScratchFile& file_;
  std::uint64_t offset_ = 0;
  std::string chunk_;
};

class CopySource final : public RequestSource {
 public:
  CopySource(const ScratchFile& file, bool with_labels)
      : copy_(open_trace(std::make_unique<ScratchStream>(file), "-")),
        source_(copy_->requests(with_labels)) {}

  void read(RequestBatch& batch) override { source_->read(batch); }

 private:
  std::unique_ptr<Trace> copy_;
  std::unique_ptr<RequestSource> source_;
};

class KeptTrace final : public Trace {
 public:
  KeptTrace(Trace& trace, std::unique_ptr<Trace> owned, const ByteSink& witness)
      : original_(trace), owned_(std::move(owned)) {
    const auto store = [&](std::string_view bytes) {
      witness(bytes);
      file_.append(std::as_bytes(std::span(bytes)));
    };
    Writer writer(store, names(), facts());
    const std::unique_ptr<RequestSource> source = original_.requests(true);
    RequestBatch batch;
    for (source->read(batch); !batch.requests.empty(); source->read(batch)) writer.add(batch);
    original_.read_to_end();
    writer.finish();
  }

  void settle_system(Settings& /*described*/, bool /*what_if*/) override {}
  [[nodiscard]] const TraceFacts& facts() const override { return original_.facts(); }
  [[nodiscard]] const TraceNames& names() const override { return original_.names(); }
  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool with_labels) override {
    return std::make_unique<CopySource>(file_, with_labels);
  }

 private:
  Trace& original_;
  std::unique_ptr<Trace> owned_;
  ScratchFile file_;
};

}  // namespace

std::unique_ptr<Trace> keep(std::unique_ptr<Trace> trace, const ByteSink& witness) {
  Trace& original = *trace;
  return std::make_unique<KeptTrace>(original, std::move(trace), witness);
}

std::unique_ptr<Trace> keep(Trace& trace) {
  return std::make_unique<KeptTrace>(trace, nullptr, [](std::string_view) {});
}

}  // namespace ampflow::traces::aft
