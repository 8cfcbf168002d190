// The sparse and structured back ends on a CPU, fused, in single precision. native.py calls them.
// Each clique and head is copied into a thread's own buffers, which stay in the cache for all of its products.
#if defined(__x86_64__)
#pragma GCC target("avx2,fma")
#endif
#include <math.h>
#include <omp.h>

#include "vectors.h"

#define FLOOR -1e30f

// The fields of Plan, and the sizes. qkv is [nodes, 3, heads, depth].
typedef struct {
  const int64_t *source, *target, *edge_type, *row_ptr, *by_source, *col_ptr;
  const int64_t *members, *clique_start, *clique_size, *slots;
  const float *qkv, *gamma;
  int64_t nodes, heads, depth, cliques, widest, clique_type, threads;
} Problem;

enum { QUERY, KEY, VALUE };
enum { ROW_BUFFERS = 6, SQUARE_BUFFERS = 2 };

INLINE int64_t at(const Problem *p, int64_t node, int part, int64_t head) {
  return ((node * 3 + part) * p->heads + head) * p->depth;
}

INLINE int64_t side(const Problem *p) { return round_up(p->widest, LANES) + LANES; }
INLINE int64_t row_buffer(const Problem *p) { return side(p) * round_up(p->depth, LANES); }

// The floats that a thread needs. They start as zeros, so that padding holds no slow denormal numbers.
int64_t scratch_size(const Problem *p) { return ROW_BUFFERS * row_buffer(p) + SQUARE_BUFFERS * side(p) * side(p); }

// A row for each member, from a table with `stride` floats a node.
static void pack(float *to, const float *table, int64_t stride, const int64_t *members, int64_t size, int64_t depth,
                 float factor) {
  int64_t padded = round_up(depth, LANES);
  for (int64_t i = 0; i < size; i++) {
    set_scaled(to + i * padded, factor, table + members[i] * stride, depth);
    for (int64_t d = depth; d < padded; d++) to[i * padded + d] = 0;
  }
}

// A column for each member. The padding repeats the last one.
static void pack_transposed(float *to, const float *table, int64_t stride, const int64_t *members, int64_t size,
                            int64_t depth) {
  int64_t columns = round_up(size, LANES);
  for (int64_t j = 0; j < columns; j += LANES) {
    const float *rows[LANES];
    for (int i = 0; i < LANES; i++) rows[i] = table + members[j + i < size ? j + i : size - 1] * stride;
    for (int64_t d = 0; d < depth; d++)
      VEC(to + d * columns + j) =
          (vec){rows[0][d], rows[1][d], rows[2][d], rows[3][d], rows[4][d], rows[5][d], rows[6][d], rows[7][d]};
  }
}

// The scaled queries, and each member's scores, with itself and the padding left out.
static void clique_scores(const Problem *p, const int64_t *members, int64_t size, int64_t head, float *queries,
                          float *keys, float *scores) {
  int64_t stride = at(p, 1, 0, 0), columns = round_up(size, LANES);
  pack(queries, p->qkv + at(p, 0, QUERY, head), stride, members, size, p->depth, 1 / sqrtf(p->depth));
  pack_transposed(keys, p->qkv + at(p, 0, KEY, head), stride, members, size, p->depth);
  product(scores, queries, round_up(p->depth, LANES), 1, keys, size, columns, p->depth);
  for (int64_t i = 0; i < size; i++) {
    scores[i * columns + i] = -INFINITY;
    for (int64_t j = size; j < columns; j++) scores[i * columns + j] = -INFINITY;
  }
}

static void clique_forward(const Problem *p, int64_t clique, int64_t head, float *scratch, float *part, float *part_lse) {
  int64_t start = p->clique_start[clique], size = p->clique_size[clique];
  int64_t columns = round_up(size, LANES), padded = round_up(p->depth, LANES);
  float *queries = scratch, *other = scratch + row_buffer(p), *totals = scratch + 2 * row_buffer(p);
  float *weights = scratch + ROW_BUFFERS * row_buffer(p);
  clique_scores(p, p->members + start, size, head, queries, other, weights);
  for (int64_t i = 0; i < size; i++) {
    float *row = weights + i * columns, peak = highest(row, columns);
    vec sum = {0};
    for (vec *each = (vec *)row; each < (vec *)(row + columns); each++) sum += *each = exp_vec(*each - peak);
    totals[i] = sum_lanes(sum);
    part_lse[(start + i) * p->heads + head] = p->gamma[p->clique_type] + peak + logf(totals[i]);
  }
  pack(other, p->qkv + at(p, 0, VALUE, head), at(p, 1, 0, 0), p->members + start, size, p->depth, 1);
  product(queries, weights, columns, 1, other, size, padded, size);
  for (int64_t i = 0; i < size; i++)
    set_scaled(part + ((start + i) * p->heads + head) * p->depth, 1 / totals[i], queries + i * padded, p->depth);
}

// One more term of a running softmax, whose sums are scaled to the highest score so far.
INLINE void add_term(float score, const float *value, int64_t depth, float *peak, float *total, float *mixed) {
  float weight = 1;
  if (score > *peak) {
    float decay = *total == 0 ? 0 : expf(*peak - score);
    set_scaled(mixed, decay, mixed, depth);
    *total *= decay;
    *peak = score;
  } else {
    weight = expf(score - *peak);
  }
  *total += weight;
  add_scaled(mixed, weight, value, depth);
}

static void node_forward(const Problem *p, int64_t node, const float *part, const float *part_lse, float *out, float *lse) {
  int64_t heads = p->heads, depth = p->depth;
  float scale = 1 / sqrtf(depth), peak[heads], total[heads];
  out += node * heads * depth;
  memset(out, 0, heads * depth * sizeof(float));
  for (int64_t h = 0; h < heads; h++) peak[h] = FLOOR, total[h] = 0;
  for (const int64_t *slot = p->slots + 2 * node; slot < p->slots + 2 * node + 2; slot++)
    for (int64_t h = 0; *slot >= 0 && h < heads; h++)
      add_term(part_lse[*slot * heads + h], part + (*slot * heads + h) * depth, depth, peak + h, total + h, out + h * depth);
  for (int64_t edge = p->row_ptr[node]; edge < p->row_ptr[node + 1]; edge++)
    for (int64_t h = 0, other = p->source[edge]; h < heads; h++) {
      float score = scale * dot(p->qkv + at(p, node, QUERY, h), p->qkv + at(p, other, KEY, h), depth);
      score += p->gamma[p->edge_type[edge]];
      add_term(score, p->qkv + at(p, other, VALUE, h), depth, peak + h, total + h, out + h * depth);
    }
  for (int64_t h = 0; h < heads; h++) {
    if (total[h] != 0) set_scaled(out + h * depth, 1 / total[h], out + h * depth, depth);
    lse[h * p->nodes + node] = total[h] == 0 ? FLOOR : peak[h] + logf(total[h]);
  }
}

void forward(const Problem *p, float *scratch, float *part, float *part_lse, float *out, float *lse) {
#pragma omp parallel num_threads(p->threads)
  {
    float *own = scratch + omp_get_thread_num() * scratch_size(p);
#pragma omp for schedule(dynamic)
    for (int64_t task = 0; task < p->cliques * p->heads; task++)
      clique_forward(p, task / p->heads, task % p->heads, own, part, part_lse);
#pragma omp for schedule(dynamic, 8)
    for (int64_t node = 0; node < p->nodes; node++) node_forward(p, node, part, part_lse, out, lse);
  }
}

// lse is [heads, nodes]; delta, the output times its gradient, and locks are [nodes, heads].
typedef struct {
  const float *lse, *grad;
  float *delta, *grad_qkv;
  char *locks;
} Gradients;

static void clique_backward(const Problem *p, const Gradients *g, int64_t clique, int64_t head, float *scratch) {
  const int64_t *members = p->members + p->clique_start[clique];
  int64_t size = p->clique_size[clique], depth = p->depth, stride = at(p, 1, 0, 0), buffer = row_buffer(p);
  int64_t columns = round_up(size, LANES), padded = round_up(depth, LANES);
  float *queries = scratch, *other = scratch + buffer, *grads = scratch + 2 * buffer, *results = scratch + 3 * buffer;
  float *weights = scratch + ROW_BUFFERS * buffer, *grad_scores = weights + side(p) * side(p);
  clique_scores(p, members, size, head, queries, other, weights);
  pack(grads, g->grad + head * depth, p->heads * depth, members, size, depth, 1);
  pack_transposed(other, p->qkv + at(p, 0, VALUE, head), stride, members, size, depth);
  product(grad_scores, grads, padded, 1, other, size, columns, depth);
  for (int64_t i = 0; i < size; i++) {
    float shift = p->gamma[p->clique_type] - g->lse[head * p->nodes + members[i]];
    float delta = g->delta[members[i] * p->heads + head];
    for (int64_t j = i * columns; j < (i + 1) * columns; j += LANES) {
      vec weight = VEC(weights + j) = exp_vec(VEC(weights + j) + shift);
      VEC(grad_scores + j) = weight * (VEC(grad_scores + j) - delta);
    }
  }
  pack(other, p->qkv + at(p, 0, KEY, head), stride, members, size, depth, 1 / sqrtf(depth));
  product(results + QUERY * buffer, grad_scores, columns, 1, other, size, padded, size);
  product(results + KEY * buffer, grad_scores, 1, columns, queries, size, padded, size);
  product(results + VALUE * buffer, weights, 1, columns, grads, size, padded, size);
  // A pair's two cliques add to zeros, and that sum is the same in either order.
  for (int64_t i = 0; i < size; i++) {
    char *lock = g->locks + members[i] * p->heads + head;
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE)) continue;
    for (int part = QUERY; part <= VALUE; part++)
      add_scaled(g->grad_qkv + at(p, members[i], part, head), 1, results + part * buffer + i * padded, depth);
    __atomic_clear(lock, __ATOMIC_RELEASE);
  }
}

// An edge's weight, and the gradient of its score.
INLINE float edge_gradient(const Problem *p, const Gradients *g, int64_t edge, int64_t head, float scale, float *weight) {
  int64_t source = p->source[edge], target = p->target[edge], row = target * p->heads + head;
  float score = scale * dot(p->qkv + at(p, target, QUERY, head), p->qkv + at(p, source, KEY, head), p->depth);
  *weight = expf(score + p->gamma[p->edge_type[edge]] - g->lse[head * p->nodes + target]);
  return *weight * (dot(g->grad + row * p->depth, p->qkv + at(p, source, VALUE, head), p->depth) - g->delta[row]);
}

static void node_backward(const Problem *p, const Gradients *g, int64_t node, float *grad_gamma) {
  int64_t depth = p->depth;
  float scale = 1 / sqrtf(depth), weight;
  for (int64_t edge = p->row_ptr[node]; edge < p->row_ptr[node + 1]; edge++)
    for (int64_t h = 0; h < p->heads; h++) {
      float grad_score = edge_gradient(p, g, edge, h, scale, &weight);
      grad_gamma[p->edge_type[edge]] += grad_score;
      add_scaled(g->grad_qkv + at(p, node, QUERY, h), scale * grad_score, p->qkv + at(p, p->source[edge], KEY, h), depth);
    }
  for (int64_t place = p->col_ptr[node]; place < p->col_ptr[node + 1]; place++)
    for (int64_t h = 0, edge = p->by_source[place], target = p->target[edge]; h < p->heads; h++) {
      float grad_score = edge_gradient(p, g, edge, h, scale, &weight);
      add_scaled(g->grad_qkv + at(p, node, KEY, h), scale * grad_score, p->qkv + at(p, target, QUERY, h), depth);
      add_scaled(g->grad_qkv + at(p, node, VALUE, h), weight, g->grad + (target * p->heads + h) * depth, depth);
    }
}

// grad_gamma is [nodes, types], and starts as zeros, as do locks.
void backward(const Problem *p, float *scratch, const float *out, const float *lse, const float *grad, float *delta,
              char *locks, float *grad_qkv, float *grad_gamma, int64_t types) {
  Gradients g = {lse, grad, delta, grad_qkv, locks};
#pragma omp parallel num_threads(p->threads)
  {
    float *own = scratch + omp_get_thread_num() * scratch_size(p);
#pragma omp for
    for (int64_t row = 0; row < p->nodes * p->heads; row++) {
      delta[row] = dot(out + row * p->depth, grad + row * p->depth, p->depth);
      memset(grad_qkv + row * 3 * p->depth, 0, 3 * p->depth * sizeof(float));
    }
#pragma omp for schedule(dynamic)
    for (int64_t task = 0; task < p->cliques * p->heads; task++)
      clique_backward(p, &g, task / p->heads, task % p->heads, own);
#pragma omp for schedule(dynamic, 8)
    for (int64_t node = 0; node < p->nodes; node++) node_backward(p, &g, node, grad_gamma + node * types);
  }
}
