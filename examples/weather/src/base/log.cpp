#include "base/log.h"

#include <iostream>

void log(Level level, const std::string& message) {
  if (level != Level::debug) std::clog << now().seconds << ' ' << message << '\n';
}
