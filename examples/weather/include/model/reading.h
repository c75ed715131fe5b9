#pragma once
#include "base/json.h"
#include "base/time.h"
#include "base/units.h"

struct Reading {
  Instant at;
  Celsius temperature;
  Hectopascal pressure;
  MetresPerSecond wind;
};

Json to_json(const Reading& reading);
