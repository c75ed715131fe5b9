#pragma once

struct Celsius {
  double value;
};

struct Hectopascal {
  double value;
};

struct MetresPerSecond {
  double value;
};
