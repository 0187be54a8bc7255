// libFuzzer's way in: ampflow_fuzz --target=NAME CORPUS... It leaves options with two dashes to us.
#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "tests/fuzz/mutation.h"
#include "tests/fuzz/targets.h"

namespace {

const ampflow::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const ampflow::fuzz::Target& target : ampflow::fuzz::kTargets) {
    if (std::ranges::count(std::span(*arguments, *count), "--target=" + std::string(target.name)) > 0)
      chosen = &target;
  }
  if (chosen == nullptr) throw std::invalid_argument("give --target= and the name of a folder of seeds");
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t size_max);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t size_max,
                                               unsigned seed) {
  ampflow::test::Dice dice(seed);
  if (size == 0 || dice.one_in(3)) return LLVMFuzzerMutate(bytes, size, size_max);
  std::string text(bytes, bytes + size);
  ampflow::fuzz::change_value(text, dice);
  return text.copy(reinterpret_cast<char*>(bytes), size_max);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static_cast<void>(chosen->accepts({reinterpret_cast<const char*>(bytes), size}));
  return 0;
}
