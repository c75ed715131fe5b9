#pragma once

// Nothing includes this any more.
inline double fahrenheit(double celsius) { return celsius * 1.8 + 32; }
