#include "traces/aft/reader.h"

#include <atomic>
#include <filesystem>
#include <utility>

#include "core/input_error.h"
#include "traces/aft/block_reader.h"
#include "traces/aft/frames.h"
#include "traces/aft/header.h"
#include "traces/cpu_tally.h"
#include "traces/log/kept_settings.h"

namespace ampflow::traces::aft {
namespace {

// One reading of the file, from its header to its end.
class Pass {
 public:
  explicit Pass(std::unique_ptr<ByteStream> bytes) : frames_(std::move(bytes)), columns_(frames_.file()) {
    if (open_frame() != FrameKind::kHeader) refuse_damaged(file(), "it has no header");
    read_header(columns_, names, facts);
  }

  [[nodiscard]] const std::string& file() const { return frames_.file(); }

  void read(RequestBatch& batch, bool with_labels) {
    if (!ended_ && blocks_.done()) {
      const FrameKind kind = open_frame();
      if (kind == FrameKind::kBlock) {
        blocks_.open(with_labels);
      } else {
        read_end(kind);
      }
    }
    if (ended_) return batch.clear();
    blocks_.read(batch);
  }

  TraceNames names;
  TraceFacts facts;
  CpuTally cpu;

 private:
  FrameKind open_frame() {
    const FrameReader::Frame frame = frames_.next();
    columns_.open(frame.columns);
    return frame.kind;
  }

  void read_end(FrameKind kind) {
    if (kind != FrameKind::kEnd) refuse_damaged(file(), "a frame is out of place");
    Totals stated;
    visit_totals(columns_.members_of_one(stated));
    if (stated != blocks_.totals()) refuse_damaged(file(), "its blocks do not add up to its totals");
    facts.requests = stated.requests;
    facts.first_arrival_ns = stated.first_arrival_ns;
    facts.last_arrival_ns = stated.last_arrival_ns;
    cpu.ns_by_amps = columns_.read_doubles(kCpuColumn, limits::kAmps + 1);
    ended_ = true;
  }

  FrameReader frames_;
  ColumnReader columns_;
  BlockReader blocks_{columns_, names};
  bool ended_ = false;
};

class BinaryTrace final : public Trace {
 public:
  BinaryTrace(std::unique_ptr<ByteStream> bytes, std::string path)
      : path_(std::move(path)), first_(std::make_shared<Pass>(std::move(bytes))) {}

  void settle_system(Settings& described, bool what_if) override {
    TraceFacts& facts = first_->facts;
    if (facts.log) {
      settle_imported_log(first_->file(), *facts.log, described, what_if, facts.notes);
      facts.assumptions = assumptions_of(*facts.log, described);
    }
    amps_ = described.amps();
  }

  [[nodiscard]] const TraceFacts& facts() const override { return first_->facts; }
  [[nodiscard]] const TraceNames& names() const override { return first_->names; }

  [[nodiscard]] std::unique_ptr<RequestSource> requests(bool with_labels) override {
    if (!started_.exchange(true)) return std::make_unique<Source>(first_, with_labels);
    if (passes_once()) {
      throw InputError({.where = first_->file(),
                        .what = "a binary trace in a pipe can be read only once",
                        .fix = "save it as a file"});
    }
    return std::make_unique<Source>(std::make_shared<Pass>(open_bytes(path_)), with_labels);
  }

  [[nodiscard]] bool passes_once() const override {
    std::error_code gone;
    return path_ == "-" || !std::filesystem::is_regular_file(path_, gone);
  }

  void read_to_end() override {
    started_ = true;
    RequestBatch batch;
    do {
      first_->read(batch, false);
    } while (!batch.requests.empty());
    TraceFacts& facts = first_->facts;
    facts.cpu_s = facts.log ? facts.log->cpu_s : first_->cpu.seconds_on(amps_);
    if (!facts.log || facts.log->workloads.empty()) return;
    facts.requests = facts.log->responses.count();
    facts.first_arrival_ns = facts.log->first_start_ns;
    facts.last_arrival_ns = facts.log->last_start_ns;
  }

 private:
  class Source final : public RequestSource {
   public:
    Source(std::shared_ptr<Pass> pass, bool with_labels)
        : pass_(std::move(pass)), with_labels_(with_labels) {}

    void read(RequestBatch& batch) override { pass_->read(batch, with_labels_); }

   private:
    std::shared_ptr<Pass> pass_;
    bool with_labels_;
  };

  std::string path_;
  std::shared_ptr<Pass> first_;
  std::atomic<bool> started_ = false;
  std::int64_t amps_ = 0;
};

}  // namespace

std::unique_ptr<Trace> open_trace(std::unique_ptr<ByteStream> bytes, std::string path) {
  return std::make_unique<BinaryTrace>(std::move(bytes), std::move(path));
}

}  // namespace ampflow::traces::aft
