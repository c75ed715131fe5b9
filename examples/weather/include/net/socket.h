#pragma once
#include <string>

#include "base/log.h"
#ifdef _WIN32
#include <winsock2.h>
#else
#include <sys/socket.h>
#endif

class Socket {
 public:
  void write(const std::string& bytes);

 private:
  int descriptor_ = -1;
};
