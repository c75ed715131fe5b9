#pragma once
#include "net/upload.h"
#include "store/archive.h"

void show(const Archive& archive);
