#pragma once
#include <vector>

#include "model/reading.h"

bool rain_is_likely(const std::vector<Reading>& day);
