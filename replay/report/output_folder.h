#pragma once
#include <list>
#include <vector>

#include "replay/report/output_file.h"

namespace ampflow::report {

// The files of one result. Unless commit() is reached, an earlier result in the folder stays as it was.
// Everything here throws InputError.
class OutputFolder {
 public:
  // No file among `inputs` will be replaced.
  OutputFolder(std::filesystem::path folder, std::vector<std::string> inputs);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  // Of a file that may be written.
  [[nodiscard]] std::filesystem::path path(const std::string& name) const;
  // The last to be added marks the result as whole.
  OutputFile& add(const std::string& name);
  // Those that have a result's names without the rest of one, such as a site's own export called sawt.csv.
  void refuse_files_of_others() const;
  // Of two runs that do so at once, the later leaves all of its files.
  void commit();

 private:
  void make();

  std::filesystem::path folder_;
  std::vector<std::string> inputs_;
  bool created_ = false;
  std::list<OutputFile> files_;
};

}  // namespace ampflow::report
