#include "store/archive.h"

void Archive::add(const Reading& reading) {
  readings.push_back(reading);
  log(Level::debug, "stored a reading");
}
