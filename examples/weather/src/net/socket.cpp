#include "net/socket.h"

void Socket::write(const std::string& bytes) {
  if (send(descriptor_, bytes.data(), bytes.size(), 0) < 0) log(Level::warning, "not connected");
}
