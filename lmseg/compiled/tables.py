"""Read-only hash tables on 64-bit keys, as one flat array.

Slots hold scrambled keys in rising order, each at or after the slot that its top bits name.
A lookup can so stop at the first larger key, which makes a miss as cheap as a hit.
Values live in arrays parallel to the table.
"""

import numpy as np

from lmseg.compiled import Array, inline

_EMPTY = np.uint64(2**64 - 1)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so distinct keys stay distinct
_HALF = np.uint64(32)
_OVERFLOW = 256  # slots past the last home slot, for its neighbours to spill into

NO_KEY = np.uint64(0)


def build_table(keys: Array, load: float = 0.5) -> tuple[Array, Array]:
    """Return the table and the slot of each key. Equal keys get neighbouring slots."""
    scrambled = keys.astype(np.uint64) * _SCRAMBLE
    order = np.argsort(scrambled, kind="stable")
    rank = np.arange(len(keys))
    homes = int(len(keys) / load) + 1
    while True:
        home = ((scrambled[order] >> _HALF) * np.uint64(homes) >> _HALF).astype(np.int64)
        placed = np.maximum.accumulate(home - rank) + rank
        if placed.max(initial=0) < homes + _OVERFLOW - 1:
            break
        homes *= 2
    table = np.full(homes + _OVERFLOW, _EMPTY)
    table[placed] = scrambled[order]
    slots = np.empty_like(placed)
    slots[order] = placed
    return table, slots


def by_slot(table: Array, slots: Array, values: Array) -> Array:
    """Lay `values` out parallel to the table."""
    laid_out = np.zeros(len(table), values.dtype)
    laid_out[slots] = values
    return laid_out


def occupied(table: Array) -> Array:
    return table != _EMPTY


def original_keys(table: Array) -> Array:
    return table * np.uint64(pow(int(_SCRAMBLE), -1, 2**64))


@inline
def find(table: Array, key: np.uint64) -> int:
    """Return the first slot that holds `key`, or -1."""
    scrambled = key * _SCRAMBLE
    slot = np.int64((scrambled >> _HALF) * np.uint64(len(table) - _OVERFLOW) >> _HALF)
    slot += table[slot] < scrambled  # the likely step, without a branch to mispredict
    while table[slot] < scrambled:
        slot += 1
    return slot if table[slot] == scrambled and scrambled != _EMPTY else -1  # type: ignore[return-value]


@inline
def extend_key(key: np.uint64, item: int | np.uint64) -> np.uint64:
    """Hash a sequence item by item, starting from NO_KEY."""
    mixed = (key + np.uint64(item) + np.uint64(1)) * _SCRAMBLE
    return mixed ^ (mixed >> _HALF)
