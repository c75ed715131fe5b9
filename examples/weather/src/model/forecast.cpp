#include "model/forecast.h"

bool rain_is_likely(const std::vector<Reading>& day) {
  return day.size() > 1 && day.front().pressure.value - day.back().pressure.value > 3;
}
