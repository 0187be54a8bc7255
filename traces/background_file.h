#pragma once
#include <future>
#include <memory>
#include <utility>

#include "traces/scratch_file.h"

namespace ampflow::traces {

// A scratch file that is written while the caller goes on, since the kernel's part can take as long as ours.
class BackgroundFile {
 public:
  // Runs write(file) once the last one is done, and throws what that one threw.
  template <class Write>
  void write(Write write) {
    if (!file_) file_ = std::make_shared<ScratchFile>();
    wait();
    writing_ =
        std::async(std::launch::async, [file = file_, write = std::move(write)]() mutable { write(*file); });
  }

  // The file with all that has been written, or null. Any thread may ask, but not during write().
  [[nodiscard]] const ScratchFile* written() const {
    wait();
    return file_.get();
  }

 private:
  void wait() const {
    if (writing_.valid()) writing_.get();
  }

  std::shared_ptr<ScratchFile> file_;
  std::shared_future<void> writing_;
};

}  // namespace ampflow::traces
