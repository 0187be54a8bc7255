#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "traces/text/header.h"
#include "traces/trace.h"

namespace ampflow::traces {

// Finds the tables in files, folders and zip archives. A file that the user named has to be a table; in a
// folder or an archive, one that is not is passed over.
class InputTables {
 public:
  using TakeTable = std::function<void(ByteStream& text, const Header& header)>;

  // The first two schemas are those of requests: a trace's, and then a log's.
  InputTables(std::span<const Schema> schemas, const ReadOptions& options, TakeTable take)
      : schemas_(schemas), options_(options), take_(std::move(take)) {}

  void add_folder(const std::string& path);
  // `alone` if it is the only input, and so may not be empty.
  void add_file(const std::string& path, std::unique_ptr<ByteStream> bytes, bool alone);

  // Sentences that name what was passed over, and why.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  // How much is expected of a file.
  enum class Origin : std::uint8_t { kAlone, kNamed, kFound };

  void add_bytes(const std::string& path, std::unique_ptr<ByteStream> bytes, Origin origin);
  void add_table(const std::string& name, std::unique_ptr<ByteStream> bytes, Origin origin);
  // A file that is nearly such a table is refused wherever it lies.
  [[nodiscard]] Schema vital() const { return schemas_[1]; }
  [[nodiscard]] bool is_nearly_vital(const Header& header) const;
  void pass_over(const std::string& why, const std::string& name) { passed_over_[why].push_back(name); }

  std::span<const Schema> schemas_;
  const ReadOptions& options_;
  TakeTable take_;
  std::size_t with_requests_ = 0;  // tables taken
  std::map<std::string, std::vector<std::string>> passed_over_;
};

}  // namespace ampflow::traces
