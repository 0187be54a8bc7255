#include "traces/text/decoder.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <array>
#include <utility>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

class Decoder final : public ByteStream {
 public:
  // With an empty `encoding`, only the mark is dropped.
  Decoder(std::unique_ptr<ByteStream> bytes, const std::string& encoding, std::size_t mark_bytes)
      : ByteStream(bytes->name()), bytes_(std::move(bytes)), mark_bytes_(mark_bytes) {
    if (encoding.empty()) return;
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status) != 0) {
      throw InputError({.where = "--encoding",
                        .what = "no such encoding",
                        .found = excerpt(encoding),
                        .fix = "give a name such as windows-1252, utf-16le or shift_jis"});
    }
    buffer_.resize(4 * kChunkBytes);  // more than a chunk of real text can become
  }

 private:
  std::string_view read() override {
    while (true) {
      const std::string_view chunk = bytes_->next().substr(std::exchange(mark_bytes_, 0));
      if (from_.isNull() != 0) return chunk;
      const char* source = chunk.empty() ? "" : chunk.data();
      char* target = buffer_.data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, target + buffer_.size(), &source,
                     source + chunk.size(), pivot_.data(), &pivot_read_, &pivot_write_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(chunk.empty()), &status);
      if (U_FAILURE(status) != 0) {
        throw InputError({.where = name(), .what = "cannot decode this text", .fix = "save it as CSV UTF-8"});
      }
      if (chunk.empty() || target != buffer_.data()) return {buffer_.data(), target};
    }
  }

  std::unique_ptr<ByteStream> bytes_;
  std::size_t mark_bytes_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_write_ = pivot_.data();
  std::string buffer_;
};

}  // namespace

std::unique_ptr<ByteStream> decoded(std::unique_ptr<ByteStream> bytes, const std::string& encoding) {
  const std::string_view head = bytes->peek();
  std::int32_t mark_bytes = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), &mark_bytes, &status);
  const std::string name = marked != nullptr ? marked : encoding;
  return std::make_unique<Decoder>(std::move(bytes), name == "UTF-8" ? "" : name, mark_bytes);
}

std::string name_key(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
  std::string key;
  icu::StringByteSink<std::string> sink(&key);
  folding->normalizeUTF8(0, name, sink, nullptr, status);
  return key;
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

}  // namespace ampflow::traces
