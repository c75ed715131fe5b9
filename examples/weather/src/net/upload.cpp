#include "net/upload.h"

#include "base/json.h"

void upload(Socket& socket, const Reading& reading) { socket.write(to_json(reading).dump()); }
