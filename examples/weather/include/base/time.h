#pragma once
#include <cstdint>

struct Instant {
  std::int64_t seconds;
};

Instant now();
