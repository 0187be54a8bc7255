#include <benchmark/benchmark.h>
#include <zstd.h>

#include "bench/shape_cases.h"
#include "traces/aft/reader.h"
#include "traces/aft/writer.h"

// From compressed bytes in memory to the records that the engine takes. Times and sizes are for one step.
namespace ampflow::bench {
namespace {

class MemoryStream final : public traces::ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : ByteStream("memory"), rest_(bytes) {}

 private:
  std::string_view read() override {
    const std::string_view chunk = rest_.substr(0, kChunkBytes);
    rest_.remove_prefix(chunk.size());
    return chunk;
  }
  std::string_view rest_;
};

void count_bytes(benchmark::State& state, std::size_t bytes, const suite::Case& given) {
  state.counters["bytes"] = static_cast<double>(bytes) / static_cast<double>(given.trace.steps.size());
}

// With its checksums, and its check of every value.
void decode_aft(benchmark::State& state) {
  const suite::Case given = shape_case(state);
  std::string file;
  traces::aft::Writer writer([&](std::string_view bytes) { file += bytes; }, given.names);
  writer.add(given.trace);
  writer.finish();
  while (state.KeepRunningBatch(std::ssize(given.trace.steps)))
    traces::aft::open_trace(std::make_unique<MemoryStream>(file), "-")->read_to_end();
  count_bytes(state, file.size(), given);
}

// The records as they lie in memory, at the same level of compression, in frames that stay in the cache.
void decode_bare_zstd(benchmark::State& state) {
  const suite::Case given = shape_case(state);
  std::vector<std::byte> records(ZSTD_BLOCKSIZE_MAX);
  std::vector<std::string> frames;
  std::size_t bytes = 0;
  for (const auto all :
       {std::as_bytes(std::span(given.trace.requests)), std::as_bytes(std::span(given.trace.steps))}) {
    for (std::size_t at = 0; at < all.size(); at += records.size()) {
      std::string& frame = frames.emplace_back(ZSTD_compressBound(records.size()), '\0');
      frame.resize(
          ZSTD_compress(frame.data(), frame.size(), &all[at], std::min(records.size(), all.size() - at), 1));
      bytes += frame.size();
    }
  }
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  while (state.KeepRunningBatch(std::ssize(given.trace.steps))) {
    for (const std::string& frame : frames)
      ZSTD_decompressDCtx(zstd.get(), records.data(), records.size(), frame.data(), frame.size());
  }
  count_bytes(state, bytes, given);
}

void queries_and_rows(benchmark::internal::Benchmark* decode) {
  decode->ArgName("shape")->Arg(shape_numbers().front())->Arg(shape_numbers().back());
}
BENCHMARK(decode_aft)->Apply(queries_and_rows);
BENCHMARK(decode_bare_zstd)->Apply(queries_and_rows);

}  // namespace
}  // namespace ampflow::bench
