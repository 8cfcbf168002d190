// Vector arithmetic for native.c, in the vector extensions of GCC and Clang.
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define LANES 8
#define TILE_ROWS 6  // with two vectors a row, twelve of AVX2's sixteen registers hold sums

typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));

INLINE int64_t round_up(int64_t count, int64_t step) { return (count + step - 1) / step * step; }

// exp for x up to about 0, to one part in 10^7. It is 0 below -60, since denormal products are slow.
INLINE vec exp_vec(vec x) {
  ivec tiny = x < -60.0f;
  x = (vec)((ivec)x & ~tiny);
  vec shifted = x * 1.44269504f + 12582912.0f;  // the low bits now hold the nearest integer
  vec n = shifted - 12582912.0f;
  vec r = x - n * 0.693359375f + n * 2.12194440e-4f;
  vec series = 1.0f / 720 + r * (1.0f / 5040);
  series = 1 + r * (1 + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * series)))));
  vec power = (vec)((((ivec)shifted + 127) & 255) << 23);
  return (vec)((ivec)(series * power) & ~tiny);
}

#define VEC(address) (*(vec *)(address))

INLINE float sum_lanes(vec v) {
  typedef float half __attribute__((vector_size(2 * LANES)));
  half both = (half){v[0], v[1], v[2], v[3]} + (half){v[4], v[5], v[6], v[7]};
  both += (half){both[2], both[3], both[0], both[1]};
  return both[0] + both[1];
}

INLINE float dot(const float *a, const float *b, int64_t count) {
  vec even = {0}, odd = {0};
  int64_t i = 0;
  for (; i + 2 * LANES <= count; i += 2 * LANES) {
    even += VEC(a + i) * VEC(b + i);
    odd += VEC(a + i + LANES) * VEC(b + i + LANES);
  }
  float total = sum_lanes(even + odd);
  for (; i < count; i++) total += a[i] * b[i];
  return total;
}

INLINE void add_scaled(float *to, float factor, const float *from, int64_t count) {
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) VEC(to + i) += factor * VEC(from + i);
  for (; i < count; i++) to[i] += factor * from[i];
}

INLINE void set_scaled(float *to, float factor, const float *from, int64_t count) {
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) VEC(to + i) = factor * VEC(from + i);
  for (; i < count; i++) to[i] = factor * from[i];
}

// `count` is a multiple of LANES.
INLINE float highest(const float *values, int64_t count) {
  vec best = VEC(values);
  for (int64_t i = LANES; i < count; i += LANES) {
    ivec higher = VEC(values + i) > best;
    best = (vec)((higher & (ivec)VEC(values + i)) | (~higher & (ivec)best));
  }
  float peak = best[0];
  for (int lane = 1; lane < LANES; lane++) peak = best[lane] > peak ? best[lane] : peak;
  return peak;
}

INLINE void tile(float *c, const float *a, int64_t a_row, int64_t a_step, const float *b, int64_t columns,
                 int64_t depth, int vectors) {
  vec sums[TILE_ROWS][2] = {0};
  for (int64_t k = 0; k < depth; k++, a += a_step, b += columns)
#pragma GCC unroll 6
    for (int i = 0; i < TILE_ROWS; i++)
#pragma GCC unroll 2
      for (int j = 0; j < vectors; j++) sums[i][j] += a[i * a_row] * ((const vec *)b)[j];
#pragma GCC unroll 6
  for (int i = 0; i < TILE_ROWS; i++)
#pragma GCC unroll 2
    for (int j = 0; j < vectors; j++) ((vec *)(c + i * columns))[j] = sums[i][j];
}

// c = a b, where a[i, k] is a[i * a_row + k * a_step]. `columns` is a multiple of LANES, and rows are computed
// up to the next multiple of TILE_ROWS.
static void product(float *c, const float *a, int64_t a_row, int64_t a_step, const float *b, int64_t rows,
                    int64_t columns, int64_t depth) {
  for (int64_t j = 0; j < columns; j += 2 * LANES)
    for (int64_t i = 0; i < rows; i += TILE_ROWS)
      if (j + LANES < columns)
        tile(c + i * columns + j, a + i * a_row, a_row, a_step, b + j, columns, depth, 2);
      else
        tile(c + i * columns + j, a + i * a_row, a_row, a_step, b + j, columns, depth, 1);
}
