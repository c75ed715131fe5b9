#pragma once
#include "model/reading.h"
#include "net/socket.h"

void upload(Socket& socket, const Reading& reading);
