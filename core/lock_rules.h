#pragma once
#include "core/request.h"

namespace ampflow {

// The usual matrix. A row lock is a WRITE lock.
constexpr bool conflicts(LockMode a, LockMode b) {
  if (a == LockMode::kExclusive || b == LockMode::kExclusive) return true;
  if (a == LockMode::kAccess || b == LockMode::kAccess) return false;
  return a == LockMode::kWrite || b == LockMode::kWrite;
}

}  // namespace ampflow
