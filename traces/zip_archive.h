#pragma once
#include <functional>
#include <memory>
#include <string>

#include "traces/byte_stream.h"

namespace ampflow::traces {

bool is_zip(std::string_view head);

using TakeMember = std::function<void(const std::string& name, std::unique_ptr<ByteStream> bytes)>;

// Passes each file of the archive to `take`, which need not read it. Throws InputError if any is damaged.
// Returns false, having passed none, for an Office document, which is a zip archive too.
bool read_zip(const std::string& path, const ReadProgress& progress, const TakeMember& take);

}  // namespace ampflow::traces
