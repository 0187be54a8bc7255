#pragma once
#include <benchmark/benchmark.h>

#include "replay/suite/shapes.h"

namespace ampflow::bench {

inline std::vector<std::int64_t> shape_numbers() {
  return benchmark::CreateDenseRange(0, std::ssize(suite::shapes()) - 1, 1);
}

// The shape that a benchmark's first argument stands for.
inline suite::Case shape_case(benchmark::State& state) {
  const suite::Shape& shape = suite::shapes()[state.range(0)];
  state.SetLabel(std::string(shape.name));
  return shape.make();
}

}  // namespace ampflow::bench
