#pragma once
#include <string>
#include <vector>

#include "model/reading.h"
#include "model/sensor.h"

struct Sensor;

struct Station {
  std::string name;
  std::vector<Sensor*> sensors;
};

Reading measure(const Station& station);
