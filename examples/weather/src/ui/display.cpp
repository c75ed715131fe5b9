#include "ui/display.h"

#include <iostream>

#include "model/forecast.h"

void show(const Archive& archive) { std::cout << (rain_is_likely(archive.readings) ? "rain" : "dry") << '\n'; }
