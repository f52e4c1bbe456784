#pragma once

// The arithmetic that `--port` rounds differently, as another compiler or a GPU would. Both ways are right.

#include <cmath>

namespace hydro {

inline bool is_port = false;

/// The port multiplies by the reciprocal.
inline double divide(double a, double b) { return is_port ? a * (1 / b) : a / b; }

/// The port rounds once, with a fused multiply and add.
inline double multiply_add(double a, double b, double c) { return is_port ? std::fma(a, b, c) : a * b + c; }

/// The port adds in another order.
inline double add(double a, double b, double c) { return is_port ? a + (b + c) : (a + b) + c; }

}  // namespace hydro
