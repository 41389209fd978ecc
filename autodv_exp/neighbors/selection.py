"""Compares queries with rows, and keeps each query's nearest.

Distances come from differences, since a matrix product would lose the small ones to rounding. A query's list holds
*keys*, in rising order: the bits of a squared distance, then the row's number, scrambled so that ties favour no part of
the data. So a list depends neither on the order in which rows come nor on the other queries.

The two innermost loops are written in LLVM's vectors, which it compiles for any processor. Of the same loops in Python
it keeps no sums in registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from autodv_exp._utils.jit import kernel

LANES, ROWS = 16, 8  # a tile's queries and rows
WORDS = LANES * ROWS // 64  # that hold a bit for each of its pairs
SLOTS = 8  # of a list, that are shifted at once
FAR = np.float32(1e38)
SCRAMBLE = 0x9E3779B1

Cells = tuple[np.ndarray, np.ndarray]  # items sorted by their cell, as uint32, and where each cell's start, as int64


def empty_lists(queries: int, k: int) -> np.ndarray:
    """Padded in front to whole SLOTS, with keys that nothing displaces."""
    keys = np.full((queries, k + -k % SLOTS), np.int64(FAR.view(np.int32)) << 32)
    keys[:, :-k] = -1
    return keys


def unpack(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that the keys stand for and their squared distances, which are FAR where a list is not full."""
    rows = keys.astype(np.uint32) * np.uint32(pow(SCRAMBLE, -1, 2**32))
    return rows.view(np.int32), (keys >> 32).astype(np.int32).view(np.float32)


def scan_cells(
    queries: np.ndarray, askers: Cells, rows: np.ndarray, members: Cells, keys: np.ndarray, start: int, stop: int
) -> None:
    """Merges the members of the cells start..stop into the lists of the queries that ask for them."""
    if queries.shape[1] != rows.shape[1]:
        raise ValueError(f"The queries have {queries.shape[1]} columns, and the rows {rows.shape[1]}.")
    block, bars = np.zeros((queries.shape[1], LANES), np.float32), np.empty(LANES, np.float32)
    squares, passed = np.empty(ROWS * LANES, np.float32), np.empty(WORDS, np.uint64)
    _scan(queries, *askers, rows, *members, keys, block, bars, squares, passed, start, stop)


@kernel
def _scan(
    queries: np.ndarray,
    askers: np.ndarray,
    asker_starts: np.ndarray,
    rows: np.ndarray,
    members: np.ndarray,
    member_starts: np.ndarray,
    keys: np.ndarray,
    block: np.ndarray,
    bars: np.ndarray,
    squares: np.ndarray,
    passed: np.ndarray,
    start: int,
    stop: int,
) -> None:
    for cell in range(start, stop):
        for first in range(asker_starts[cell], asker_starts[cell + 1], LANES):
            asking = askers[first : min(first + LANES, asker_starts[cell + 1])]
            for lane in range(LANES):
                bars[lane] = np.int32(keys[asking[lane], -1] >> 32).view(np.float32) if lane < len(asking) else -1
            for lane in range(len(asking)):
                for column in range(len(block)):
                    block[column, lane] = queries[asking[lane], column]

            for at in range(member_starts[cell], member_starts[cell + 1], ROWS):
                rest = members[at : member_starts[cell + 1]]
                _compare(block, rows, rest, bars, squares, passed)  # type: ignore[call-arg]
                for word in range(WORDS):
                    bits = passed[word]
                    while bits:
                        place = np.uint64(64 * word) + trailing_zeros(bits)
                        bits &= bits - np.uint64(1)
                        row, its = np.uint64(at) + place // np.uint64(LANES), place % np.uint64(LANES)
                        key = np.int64(np.float32(squares[place]).view(np.int32)) << 32
                        key |= np.int64(members[row]) * SCRAMBLE & 0xFFFFFFFF
                        worst = _insert(keys[asking[its]], key)
                        bars[its] = np.int32(worst >> 32).view(np.float32)


@intrinsic
def _compare(_: Any, block: Any, rows: Any, numbers: Any, bars: Any, squares: Any, passed: Any) -> Any:
    """Fills `squares`, ROWS x LANES, for the first rows that `numbers` names and the queries in the block's columns.

    Each gets a bit in `passed`, which is set if it is within its query's bar.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        block, rows, numbers, bars, squares, passed = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        floats, whole, bits = ir.VectorType(ir.FloatType(), LANES), cgutils.intp_t, ir.IntType(ROWS * LANES)
        columns = builder.extract_value(rows.shape, 1)
        real = [builder.icmp_signed("<", whole(row), numbers.nitems) for row in range(ROWS)]
        starts, sums = [], [cgutils.alloca_once_value(builder, floats(None)) for _ in range(ROWS)]
        for row in range(ROWS):
            number = builder.load(builder.gep(numbers.data, [builder.select(real[row], whole(row), whole(0))]))
            starts.append(builder.gep(rows.data, [builder.mul(builder.zext(number, whole), columns)]))

        # Eight sums keep AVX-512 busy. Other processors have registers for four, and would spill the rest.
        together = ROWS if "+avx512f" in context.codegen().magic_tuple()[2] else ROWS // 2
        for first in range(0, ROWS, together):
            with cgutils.for_range(builder, columns) as column:
                queries = builder.load(_item(builder, block, floats, column.index), align=4)
                for row in range(first, first + together):
                    value = _repeated(builder, builder.load(builder.gep(starts[row], [column.index])), LANES)
                    difference = builder.fsub(queries, value)
                    square = builder.fmul(difference, difference)
                    builder.store(builder.fadd(builder.load(sums[row]), square), sums[row])
                body = builder.block
            _keep_rolled(body.terminator)

        bar, within = builder.load(_item(builder, bars, floats, whole(0)), align=4), bits(0)
        for row, total in enumerate(map(builder.load, sums)):
            builder.store(total, _item(builder, squares, floats, whole(row)), align=4)
            own = builder.bitcast(builder.fcmp_ordered("<=", total, bar), ir.IntType(LANES))
            own = builder.zext(builder.select(real[row], own, own.type(0)), bits)
            within = builder.or_(within, builder.shl(own, bits(row * LANES)))
        builder.store(within, _item(builder, passed, bits, whole(0)), align=8)

    return types.none(block, rows, numbers, bars, squares, passed), generate


@intrinsic
def _insert(_: Any, keys: Any, key: Any) -> Any:
    """Puts the key into a list, and gives its new last: `keys[i] = min(keys[i], max(keys[i - 1], key))` for all i."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        keys, key = (
            context.make_array(signature.args[0])(context, builder, values[0]),
            _repeated(builder, values[1], SLOTS),
        )
        before, kept = cgutils.alloca_once_value(builder, key), cgutils.alloca_once_value(builder, key)
        by_one = ir.VectorType(cgutils.int32_t, SLOTS)(list(range(SLOTS - 1, 2 * SLOTS - 1)))
        with cgutils.for_range(builder, builder.udiv(keys.nitems, cgutils.intp_t(SLOTS))) as part:
            place = _item(builder, keys, key.type, part.index)
            held = builder.load(place, align=8)
            larger = builder.select(builder.icmp_signed(">", held, key), held, key)
            shifted = builder.shuffle_vector(builder.load(before), larger, by_one)
            builder.store(builder.select(builder.icmp_signed("<", held, shifted), held, shifted), kept)
            builder.store(builder.load(kept), place, align=8)
            builder.store(larger, before)
        return builder.extract_element(builder.load(kept), cgutils.int32_t(SLOTS - 1))

    return types.int64(keys, types.int64), generate


def _keep_rolled(back_edge: Any) -> None:
    """Unrolled, a loop that fills the registers spills its sums, and takes a fifth longer."""
    module = back_edge.module
    setting = module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, setting  # LLVM knows a loop's settings by their first naming themselves
    back_edge.set_metadata("llvm.loop", loop)


def _item(builder: Any, array: Any, kind: Any, index: Any) -> Any:
    """The address of an item, were the array one of this kind."""
    return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [index])


def _repeated(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, count)(None))
