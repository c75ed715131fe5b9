#include "model/station.h"

Reading measure(const Station& station) {
  return {now(), station.sensors.empty() ? Celsius{} : station.sensors[0]->last, {1013}, {0}};
}
