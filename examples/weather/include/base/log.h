#pragma once
#include <string>

#include "base/time.h"

enum class Level { debug, info, warning };

void log(Level level, const std::string& message);
