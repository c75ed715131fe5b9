#pragma once
#include "base/units.h"
#include "model/station.h"

struct Station;

struct Sensor {
  Station* station;
  Celsius last;
};
