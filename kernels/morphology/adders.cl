// A full adder on every bit of three words at once.
#define sum_bits(a, b, c) ((a) ^ (b) ^ (c))
#define carry_bits(a, b, c) (((a) & (b)) | ((c) & ((a) | (b))))
