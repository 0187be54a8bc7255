#include "traces/zip_archive.h"

#include <minizip/unzip.h>

#include <filesystem>

#include "core/input_error.h"
#include "core/text.h"

namespace ampflow::traces {
namespace {

class Archive {
 public:
  explicit Archive(const std::string& path)
      : name_(printable(path)), zip_(unzOpen64(path.c_str()), unzClose) {
    if (!zip_) refuse("truncated or damaged");
    check(unzGetGlobalInfo64(zip_.get(), &totals_));
    std::error_code unknown;
    unclaimed_bytes_ = std::filesystem::file_size(path, unknown);
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t members() const { return totals_.number_entry; }
  [[nodiscard]] bool has(const char* member) { return unzLocateFile(zip_.get(), member, 1) == UNZ_OK; }

  // Returns its name.
  std::string open_member(bool first) {
    check(first ? unzGoToFirstFile(zip_.get()) : unzGoToNextFile(zip_.get()));
    unz_file_info64 member{};
    check(unzGetCurrentFileInfo64(zip_.get(), &member, nullptr, 0, nullptr, 0, nullptr, 0));
    std::string name(member.size_filename, '\0');
    check(unzGetCurrentFileInfo64(zip_.get(), nullptr, name.data(), name.size(), nullptr, 0, nullptr, 0));
    constexpr uLong kEncrypted = 1;
    if ((member.flag & kEncrypted) != 0) refuse("encrypted", "unzip it, and give the folder");
    if (member.compression_method != 0 && member.compression_method != Z_DEFLATED)
      refuse("packed by a method other than deflate", "unzip it, and give the folder");
    // Members that share their bytes would let a small archive unpack without end.
    if (member.compressed_size > unclaimed_bytes_) refuse("damaged");
    unclaimed_bytes_ -= member.compressed_size;
    check(unzOpenCurrentFile(zip_.get()));
    unread_bytes_ = member.uncompressed_size;
    return name;
  }

  std::string_view read() {
    const int count = unzReadCurrentFile(zip_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
    if (count < 0 || (count == 0 && unread_bytes_ > 0)) refuse("damaged");
    unread_bytes_ -= count;
    return {buffer_.data(), static_cast<std::size_t>(count)};
  }

  // The checksum is only known after the last byte.
  void close_member() {
    while (!read().empty()) {
    }
    check(unzCloseCurrentFile(zip_.get()));
  }

 private:
  [[noreturn]] void refuse(const std::string& state,
                           const std::string& fix = "copy or export it again") const {
    throw InputError({.where = name_, .what = "the zip archive is " + state, .fix = fix});
  }
  void check(int status) const {
    if (status != UNZ_OK) refuse("damaged");
  }

  std::string name_;
  std::unique_ptr<void, int (*)(unzFile)> zip_;
  unz_global_info64 totals_{};
  std::uint64_t unclaimed_bytes_ = 0;  // of the archive
  std::uint64_t unread_bytes_ = 0;     // of the member
  std::string buffer_ = std::string(ByteStream::kChunkBytes, '\0');
};

class Member final : public ByteStream {
 public:
  Member(Archive& archive, const std::string& name)
      : ByteStream(archive.name() + "/" + printable(name)), archive_(archive) {}

 private:
  std::string_view read() override { return archive_.read(); }

  Archive& archive_;
};

}  // namespace

bool is_zip(std::string_view head) { return head.starts_with("PK\x03\x04"); }

bool read_zip(const std::string& path, const ReadProgress& progress, const TakeMember& take) {
  if (std::error_code unknown; path == "-" || !std::filesystem::is_regular_file(path, unknown)) {
    throw InputError({.where = path == "-" ? "standard input" : printable(path),
                      .what = "a zip archive cannot be read from a pipe",
                      .fix = "save it, and give its path"});
  }
  Archive archive(path);
  if (archive.has("[Content_Types].xml") || archive.has("META-INF/manifest.xml")) return false;
  for (std::uint64_t done = 0; done < archive.members(); ++done) {
    if (progress) progress(static_cast<double>(done) / static_cast<double>(archive.members()));
    const std::string name = archive.open_member(done == 0);
    try {
      if (!name.ends_with('/')) take(name, std::make_unique<Member>(archive, name));
    } catch (const InputError&) {
      archive.close_member();  // damage, if there is any, is the cause to report
      throw;
    }
    archive.close_member();
  }
  return true;
}

}  // namespace ampflow::traces
