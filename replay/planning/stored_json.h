#pragma once
#include <exception>
#include <memory>
#include <string>

#include "replay/planning/json.h"

namespace ampflow::planning {

// A file that `compare` is given. It is read once, since it may be a pipe.
struct StoredJson {
  // Throws InputError unless the file is a JSON object.
  explicit StoredJson(const std::string& path);
  [[noreturn]] void refuse_as_summary(const std::exception& error) const;

  std::string file;  // fit for a message
  std::shared_ptr<const Json> json;
};

// The message of an error of the JSON library, without its code.
std::string reason_of(const std::exception& error);

}  // namespace ampflow::planning
