# mypy: ignore-errors
"""Triton kernels for blockwise attention within cliques, which read their members' rows in place.

One program serves a block of one clique's members, one head, and ``CHUNK`` of that head's channels.
"""

import triton
import triton.language as tl


@triton.jit
def _tile(table, rows, real, first, D: tl.constexpr, CHUNK: tl.constexpr):
    channels = first + tl.arange(0, CHUNK)
    return tl.load(table + rows[:, None] * D + channels[None, :], real[:, None] & (channels < D)[None, :], 0.0)


@triton.jit
def _store(table, rows, real, first, tile, D: tl.constexpr, CHUNK: tl.constexpr):
    channels = first + tl.arange(0, CHUNK)
    tl.store(table + rows[:, None] * D + channels[None, :], tile, real[:, None] & (channels < D)[None, :])


@triton.jit
def _products(
    left, left_rows, left_real, right, right_rows, right_real,
    D: tl.constexpr, BLOCK: tl.constexpr, CHUNK: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    """Each left row times each right row, over all channels."""
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for first in range(0, D, CHUNK):
        columns = tl.trans(_tile(right, right_rows, right_real, first, D, CHUNK))
        total = tl.dot(_tile(left, left_rows, left_real, first, D, CHUNK), columns, total, PRECISION)
    return total


@triton.jit
def _mix(weights, table, rows, real, first, total, D: tl.constexpr, CHUNK: tl.constexpr, PRECISION: tl.constexpr):
    tile = _tile(table, rows, real, first, D, CHUNK)
    return tl.dot(weights.to(tile.dtype), tile, total, PRECISION)


@triton.jit
def forward(
    qkv, members, clique_start, clique_size, part, part_lse,
    H: tl.constexpr, D: tl.constexpr, BLOCK: tl.constexpr, CHUNK: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    start, size = (
        tl.load(clique_start + tl.program_id(0)),
        tl.load(clique_size + tl.program_id(0)).to(tl.int32),
    )
    if tl.program_id(1) * BLOCK >= size:
        return
    head, first = tl.program_id(2) % H, tl.program_id(2) // H * CHUNK
    mine = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    own = tl.load(members + start + mine, mine < size, 0) * 3 * H + head
    peak = tl.full((BLOCK,), -1e30, tl.float32)
    total = tl.zeros((BLOCK,), tl.float32)
    mixed = tl.zeros((BLOCK, CHUNK), tl.float32)
    for offset in range(0, size, BLOCK):
        theirs = offset + tl.arange(0, BLOCK)
        real = theirs < size
        others = tl.load(members + start + theirs, real, 0) * 3 * H + head
        scores = _products(qkv, own, mine < size, qkv, others + H, real, D, BLOCK, CHUNK, PRECISION) * D**-0.5
        scores = tl.where(real[None, :] & (mine[:, None] != theirs[None, :]), scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights, decay = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        mixed = _mix(weights, qkv, others + 2 * H, real, first, mixed * decay[:, None], D, CHUNK, PRECISION)
        total = total * decay + tl.sum(weights, 1)
        peak = higher
    places = (start + mine) * H + head
    _store(part, places, mine < size, first, mixed / total[:, None], D, CHUNK)
    tl.store(part_lse + places, peak + tl.log(total), (mine < size) & (first == 0))


@triton.jit(do_not_specialize=["clique_type", "nodes"])
def backward(
    qkv, gamma, members, clique_start, clique_size, lse, grad, delta, part, clique_type, nodes,
    H: tl.constexpr, D: tl.constexpr, BLOCK: tl.constexpr, CHUNK: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    start, size = (
        tl.load(clique_start + tl.program_id(0)),
        tl.load(clique_size + tl.program_id(0)).to(tl.int32),
    )
    if tl.program_id(1) * BLOCK >= size:
        return
    head, first = tl.program_id(2) % H, tl.program_id(2) // H * CHUNK
    mine = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    here = mine < size
    node = tl.load(members + start + mine, here, 0)
    own, bias = node * 3 * H + head, tl.load(gamma + clique_type)
    own_shift, own_delta = bias - tl.load(lse + head * nodes + node), tl.load(delta + node * H + head)
    grad_query = tl.zeros((BLOCK, CHUNK), tl.float32)
    grad_key = tl.zeros((BLOCK, CHUNK), tl.float32)
    grad_value = tl.zeros((BLOCK, CHUNK), tl.float32)
    for offset in range(0, size, BLOCK):
        theirs = offset + tl.arange(0, BLOCK)
        real = theirs < size
        other = tl.load(members + start + theirs, real, 0)
        others = other * 3 * H + head
        joined = here[:, None] & real[None, :] & (mine[:, None] != theirs[None, :])

        # This block attends to the other.
        scores = _products(qkv, own, here, qkv, others + H, real, D, BLOCK, CHUNK, PRECISION) * D**-0.5
        weights = tl.exp(tl.where(joined, scores + own_shift[:, None], -float("inf")))
        pull = _products(grad, node * H + head, here, qkv, others + 2 * H, real, D, BLOCK, CHUNK, PRECISION)
        grad_scores = weights * (pull - own_delta[:, None])
        grad_query = _mix(grad_scores, qkv, others + H, real, first, grad_query, D, CHUNK, PRECISION)

        # The other block attends to this one.
        shift = bias - tl.load(lse + head * nodes + other)
        scores = _products(qkv, own + H, here, qkv, others, real, D, BLOCK, CHUNK, PRECISION) * D**-0.5
        weights = tl.exp(tl.where(joined, scores + shift[None, :], -float("inf")))
        pull = _products(qkv, own + 2 * H, here, grad, other * H + head, real, D, BLOCK, CHUNK, PRECISION)
        grad_scores = weights * (pull - tl.load(delta + other * H + head)[None, :])
        grad_key = _mix(grad_scores, qkv, others, real, first, grad_key, D, CHUNK, PRECISION)
        grad_value = _mix(weights, grad, other * H + head, real, first, grad_value, D, CHUNK, PRECISION)
    places = (start + mine) * 3 * H + head
    _store(part, places, here, first, grad_query * D**-0.5, D, CHUNK)
    _store(part, places + H, here, first, grad_key * D**-0.5, D, CHUNK)
    _store(part, places + 2 * H, here, first, grad_value, D, CHUNK)
