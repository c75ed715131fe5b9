#pragma once
#include <vector>

#include "base/log.h"
#include "model/reading.h"

struct Archive {
  void add(const Reading& reading);
  std::vector<Reading> readings;
};
