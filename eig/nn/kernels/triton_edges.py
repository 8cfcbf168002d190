# mypy: ignore-errors
"""Triton kernels over listed edges. One program serves one node and one head."""

import triton
import triton.language as tl


@triton.jit
def _row(table, row, channels, D: tl.constexpr, present=True):
    return tl.load(table + row * D + channels, (channels < D) & present, 0.0).to(tl.float32)


@triton.jit
def _rows(table, rows, real, channels, D: tl.constexpr):
    mask = real[:, None] & (channels < D)[None, :]
    return tl.load(table + rows[:, None] * D + channels[None, :], mask, 0.0).to(tl.float32)


@triton.jit(do_not_specialize=["clique_type"])
def forward(
    qkv, gamma, row_ptr, source, edge_type, slots, part, part_lse, out, lse, clique_type,
    H: tl.constexpr, D: tl.constexpr, PADDED: tl.constexpr, BLOCK: tl.constexpr, CLIQUES: tl.constexpr,
):  # fmt: skip
    node, head = tl.program_id(0).to(tl.int64), tl.program_id(1)
    channels = tl.arange(0, PADDED)
    query = _row(qkv, node * 3 * H + head, channels, D) * D**-0.5
    peak = tl.full((), -1e30, tl.float32)
    total = tl.zeros((), tl.float32)
    mixed = tl.zeros((PADDED,), tl.float32)
    if CLIQUES:
        places = tl.load(slots + node * 2 + tl.arange(0, 2))
        shares = tl.load(part_lse + places * H + head, places >= 0, -float("inf")) + tl.load(gamma + clique_type)
        peak = tl.maximum(peak, tl.max(shares, 0))
        shares = tl.exp(shares - peak)
        total = tl.sum(shares, 0)
        mixed = tl.sum(shares[:, None] * _rows(part, places * H + head, places >= 0, channels, D), 0)
    stop = tl.load(row_ptr + node + 1)
    for start in range(tl.load(row_ptr + node), stop, BLOCK):
        edges = start + tl.arange(0, BLOCK)
        real = edges < stop
        others = tl.load(source + edges, real, 0) * 3 * H + head
        bias = tl.load(gamma + tl.load(edge_type + edges, real, 0), real, -float("inf"))
        scores = tl.sum(_rows(qkv, others + H, real, channels, D) * query[None, :], 1) + bias
        higher = tl.maximum(peak, tl.max(scores, 0))
        weights, decay = tl.exp(scores - higher), tl.exp(peak - higher)
        mixed = mixed * decay + tl.sum(weights[:, None] * _rows(qkv, others + 2 * H, real, channels, D), 0)
        total = total * decay + tl.sum(weights, 0)
        peak = higher
    total = tl.maximum(total, 1e-30)
    tl.store(out + (node * H + head) * D + channels, mixed / total, channels < D)
    tl.store(lse + head * tl.num_programs(0) + node, peak + tl.log(total))


@triton.jit
def backward(
    qkv, gamma, row_ptr, source, target, edge_type, col_ptr, by_source, slots, lse, grad, delta, part,
    grad_qkv, grad_gamma, TYPES: tl.constexpr,
    H: tl.constexpr, D: tl.constexpr, PADDED: tl.constexpr, BLOCK: tl.constexpr, CLIQUES: tl.constexpr,
):  # fmt: skip
    node, head = tl.program_id(0).to(tl.int64), tl.program_id(1)
    channels, own = tl.arange(0, PADDED), node * 3 * H + head
    lse += head * tl.num_programs(0)

    # Incoming edges give the gradients of the node's query and of the edge weights.
    query = _row(qkv, own, channels, D) * D**-0.5
    grad_out = _row(grad, node * H + head, channels, D)
    own_lse, own_delta = tl.load(lse + node), tl.load(delta + node * H + head)
    grad_query = tl.zeros((PADDED,), tl.float32)
    by_type = tl.zeros((TYPES,), tl.float32)
    stop = tl.load(row_ptr + node + 1)
    for start in range(tl.load(row_ptr + node), stop, BLOCK):
        edges = start + tl.arange(0, BLOCK)
        real = edges < stop
        others = tl.load(source + edges, real, 0) * 3 * H + head
        types = tl.load(edge_type + edges, real, 0)
        keys = _rows(qkv, others + H, real, channels, D)
        weights = tl.exp(tl.sum(keys * query[None, :], 1) + tl.load(gamma + types, real, -float("inf")) - own_lse)
        values = _rows(qkv, others + 2 * H, real, channels, D)
        grad_scores = weights * (tl.sum(values * grad_out[None, :], 1) - own_delta)
        grad_query += tl.sum(grad_scores[:, None] * keys, 0)
        by_type += tl.sum(tl.where(types[:, None] == tl.arange(0, TYPES)[None, :], grad_scores[:, None], 0.0), 0)
    tl.store(grad_gamma + (node * H + head) * TYPES + tl.arange(0, TYPES), by_type)

    # Outgoing edges give those of its key and value.
    key = _row(qkv, own + H, channels, D) * D**-0.5
    value = _row(qkv, own + 2 * H, channels, D)
    grad_key = tl.zeros((PADDED,), tl.float32)
    grad_value = tl.zeros((PADDED,), tl.float32)
    stop = tl.load(col_ptr + node + 1)
    for start in range(tl.load(col_ptr + node), stop, BLOCK):
        real = start + tl.arange(0, BLOCK) < stop
        edges = tl.load(by_source + start + tl.arange(0, BLOCK), real, 0)
        others = tl.load(target + edges, real, 0)
        bias = tl.load(gamma + tl.load(edge_type + edges, real, 0), real, -float("inf"))
        queries = _rows(qkv, others * 3 * H + head, real, channels, D)
        weights = tl.exp(tl.sum(queries * key[None, :], 1) + bias - tl.load(lse + others, real, 0.0))
        grads = _rows(grad, others * H + head, real, channels, D)
        grad_scores = weights * (tl.sum(grads * value[None, :], 1) - tl.load(delta + others * H + head, real, 0.0))
        grad_key += tl.sum(grad_scores[:, None] * queries, 0)
        grad_value += tl.sum(weights[:, None] * grads, 0)

    grad_query *= D**-0.5
    grad_key *= D**-0.5
    if CLIQUES:
        for side in tl.static_range(2):
            place = tl.load(slots + node * 2 + side)
            grad_query += _row(part, place * 3 * H + head, channels, D, place >= 0)
            grad_key += _row(part, place * 3 * H + H + head, channels, D, place >= 0)
            grad_value += _row(part, place * 3 * H + 2 * H + head, channels, D, place >= 0)
    tl.store(grad_qkv + own * D + channels, grad_query, channels < D)
    tl.store(grad_qkv + (own + H) * D + channels, grad_key, channels < D)
    tl.store(grad_qkv + (own + 2 * H) * D + channels, grad_value, channels < D)
