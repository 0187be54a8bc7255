#pragma once
#include <cstdint>
#include <initializer_list>
#include <random>

namespace ampflow::test {

// The standard's distributions differ between libraries, so a seed would not name the same case everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  template <class T = int>
  T between(std::type_identity_t<T> low, std::type_identity_t<T> high) {
    return low + static_cast<T>(bits_() % (static_cast<std::uint64_t>(high - low) + 1));
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits_() % choices.size()];
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace ampflow::test
