// What a separable filter does with the voxels of a window. With LEAST it takes the least, or the greatest where
// `factor` is negative. Otherwise it sums them, in double precision, and multiplies by `factor`.
#if !DOUBLES && !defined(LEAST)
#define LANES 8
#elif CPU_SHAPE
#define LANES 16
#else
#define LANES 4
#endif
#include "lib/exact.cl"
#include "lib/order_keys.cl"

#ifdef LEAST
typedef Keys Fold;
typedef Voxels Results;
#define FLIP (has_minus(factor) ? -1 : 0)
#define fold_of(voxels) keys_of(voxels, FLIP)
#define fold_of_results(results) keys_of(results, FLIP)
#define joined(a, b) min(a, b)
#define weighted(fold, weight) (fold)
#define scaled(fold) (fold)
#define results_of(fold) voxels_of(fold, FLIP)
#else
typedef REALS(LANES) Fold;
typedef Floats Results;
#define fold_of(voxels) real_of_each(LANES, voxels)
#define fold_of_results fold_of
#define joined plus_each
#define weighted(fold, weight) times_each(fold, repeated(weight))
#define scaled(fold) weighted(fold, factor)
#define results_of(fold) settled(float_of_each(LANES, fold))
#endif
