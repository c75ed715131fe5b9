#include "model/station.h"
#include "net/upload.h"
#include "ui/display.h"

int main() {
  Archive archive;
  Socket socket;
  archive.add(measure(Station{"roof", {}}));
  upload(socket, archive.readings.back());
  show(archive);
}
