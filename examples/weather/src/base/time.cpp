#include "base/time.h"

#include <ctime>

Instant now() { return {std::time(nullptr)}; }
