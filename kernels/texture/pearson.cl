// The last step of crossCorrelation, from exact sums. A file defines Real, double or a vector of it, before this.
typedef struct {
  int radiusX, radiusY, radiusZ;
  uint count;               // of bins; values outside the range go to one more
  uint stretch, stretches;  // rows that are slid over in one go, and how many such make the height
} Box;

// a * b - c * d without the loss that cancellation brings, so it is 0 only where the products are equal.
INLINE Real product_difference(const Real a, const Real b, const Real c, const Real d) {
  const Real rounded = c * d;
  return fma(a, b, -rounded) + fma(-c, d, rounded);
}

// `target` is what sum_target gives.
INLINE Real pearson(const uint bins, const Real total, const Real squares, const Real dot, const double2 target) {
  const Real spread = product_difference((Real)bins, squares, total, total);
  const Real ratio = product_difference((Real)bins, dot, total, (Real)target.x) / sqrt(spread * target.y);
  return spread == 0 ? (Real)(target.y == 0 ? 1 : 0) : target.y == 0 ? (Real)0 : ratio;
}
