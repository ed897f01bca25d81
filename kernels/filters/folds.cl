// What a separable filter does with the voxels of a window. With LEAST it takes the least, or the greatest where
// `factor` is negative. Otherwise it sums them, in double precision, and multiplies by `factor`.
#if CPU_SHAPE
#define LANES 16
#else
#define LANES 4
#endif
#include "lib/order_keys.cl"

#ifdef LEAST
typedef Keys Fold;
typedef Voxels Results;
#define FLIP (factor < 0 ? -1 : 0)
#define fold_of(voxels) keys_of(voxels, FLIP)
#define fold_of_results(results) keys_of(results, FLIP)
#define joined(a, b) min(a, b)
#define weighted(fold, weight) (fold)
#define scaled(fold) (fold)
#define results_of(fold) voxels_of(fold, FLIP)
#else
typedef VECTOR(double) Fold;
typedef Floats Results;
#define fold_of(voxels) convert_lanes(double, voxels)
#define fold_of_results(results) convert_lanes(double, results)
#define joined(a, b) ((a) + (b))
#define weighted(fold, weight) ((fold) * (double)(weight))
#define scaled(fold) ((fold)*factor)
#define results_of(fold) settled(convert_lanes(float, fold))
#endif
