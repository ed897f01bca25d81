// The chain that takes its formula as data, so that a new one needs no compiler; see engine/ops/chain.hpp. The host
// defines OPERATORS, a case for each. An instruction is done for all that a work-item holds before the next is read.
typedef struct {
  uint code, place;
  uchar result, operand0, operand1, operand2;
} ChainStep;

#define LOAD_NUMBER 0
#define LOAD_BOOL 1
#define LOAD_BITS 2
#define FULL_MASK 3
#define DILATE 4
#define LOAD_VOXELS 5
#define IMAGE_REGISTER 0
#define MASK_REGISTER 1
#define REGISTERS 31
#define WHOLE_FORMULA 0
#define EACH_BUFFER(as) as(0), as(1), as(2), as(3), as(4), as(5), as(6), as(7), as(8), as(9), as(10), as(11)
#define BUFFER_NAME(index) in##index
#define BUFFER_PARAMETER(index) global const uchar* in##index
#define FORMULA_PARAMETERS , global const Real* numbers, EACH_BUFFER(BUFFER_PARAMETER), global const ChainStep* code, const uint length
#define FORMULA_ARGUMENTS , numbers, EACH_BUFFER(BUFFER_NAME), code, length

#define AS_LABELS(operand) registers[step.operand][i]
#define AS_IMAGE(operand) as_float8(AS_LABELS(operand))
#define GIVE_IMAGE(value) GIVE_LABELS(as_uint8((float8)(value)))
#define GIVE_MASK(value) GIVE_LABELS((Bits)(value))
#define GIVE_LABELS(value)                      \
  FOR_HELD(i) {                                 \
    const uint at = first + i;                  \
    registers[step.result][i] = (uint8)(value); \
  }

#ifdef ON_WORDS
#define FOR_HELD FOR_OWN
#define AS_MASK(operand) AS_LABELS(operand)
#define WHERE const Patch *patch, local uint8 *shared
#else
#define AS_MASK(operand) AS_LABELS(operand).s0
#define FOR_HELD(i) _Pragma("unroll 1") for (uint i = 0; i < own; ++i)
#define WHERE const uint first
#define OWN (CPU_SHAPE ? 64 : 1)
#endif

APART void run_code(const Grid grid, WHERE, uint8 (*registers)[OWN] FORMULA_PARAMETERS) {
#ifdef ON_WORDS
  const uint first = 0;
#else
  const uint own = CPU_SHAPE ? min((uint)OWN, 4 * grid.words - first) : 1;
#endif
  global const uchar* const buffers[] = {EACH_BUFFER(BUFFER_NAME)};
  for (uint next = 0; next < length; ++next) {
    const ChainStep step = code[next];
    global const uchar* const in = buffers[step.place < 12 ? step.place : 0];
    switch (step.code) {
      case LOAD_BOOL: GIVE_MASK(is_zero(numbers[step.place]) ? 0u : ~0u); break;
      case LOAD_BITS: GIVE_MASK(LOAD_MASK(in)); break;
#ifndef ON_WORDS
      case LOAD_NUMBER: {
        const float number = float_of(numbers[step.place]);
        GIVE_IMAGE(number);
        break;
      }
      case FULL_MASK: GIVE_MASK(255u); break;
      case LOAD_VOXELS: GIVE_IMAGE(load_octet(uchar, in, at)); break;
      case LOAD_VOXELS + 1: GIVE_IMAGE(load_octet(short, in, at)); break;
      case LOAD_VOXELS + 2: GIVE_IMAGE(load_octet(ushort, in, at)); break;
      case LOAD_VOXELS + 3:
      case LOAD_VOXELS + 4: GIVE_LABELS(((global const uint8*)in)[at]); break;
#endif
      OPERATORS
    }
#ifdef ON_WORDS
    if (step.code == DILATE) near_cells(patch, shared, truncated(numbers[step.place]), registers[step.operand0], registers[step.result]);
#endif
  }
}
