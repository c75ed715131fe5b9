#include "model/reading.h"

Json to_json(const Reading& reading) {
  return Json().set("temperature", reading.temperature.value).set("pressure", reading.pressure.value);
}
