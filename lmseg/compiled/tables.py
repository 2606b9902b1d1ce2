"""Read-only hash tables on 64-bit keys, as one array of records.

Slots hold scrambled keys in rising order, each at or after the slot that its top bits name.
A lookup can so stop at the first larger key, which makes a miss as cheap as a hit.
"""

import numpy as np

from lmseg.compiled import Array, inline, record
from lmseg.compiled.lanes import prefetch

_EMPTY = np.uint64(2**64 - 1)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so distinct keys stay distinct
_HALF = np.uint64(32)
_OVERFLOW = 256  # slots past the last home slot, for its neighbours to spill into

NO_KEY = np.uint64(0)
MISSING = -1


def build_table(keys: Array, load: float, **values: Array) -> Array:
    """Return a table with a field for each of `values`. Equal keys get neighbouring slots."""
    scrambled = keys.astype(np.uint64) * _SCRAMBLE
    order = np.argsort(scrambled, kind="stable")
    rank = np.arange(len(keys))
    homes = int(len(keys) / load) + 1
    while True:
        home = ((scrambled[order] >> _HALF) * np.uint64(homes) >> _HALF).astype(np.int64)
        slots = np.maximum.accumulate(home - rank) + rank
        if slots.max(initial=0) < homes + _OVERFLOW - 1:
            break
        homes *= 2
    fields = {name: column.dtype for name, column in values.items()}
    table = np.zeros(homes + _OVERFLOW, record(key=np.uint64, **fields))
    table["key"] = _EMPTY
    for name, column in {"key": scrambled, **values}.items():
        table[name][slots] = column[order]
    return table


def occupied(table: Array) -> Array:
    return table["key"] != _EMPTY


def original_keys(table: Array) -> Array:
    return table["key"] * np.uint64(pow(int(_SCRAMBLE), -1, 2**64))


@inline
def _home(table: Array, key: np.uint64) -> np.uint64:
    return (key * _SCRAMBLE >> _HALF) * np.uint64(len(table) - _OVERFLOW) >> _HALF


@inline
def find(table: Array, key: np.uint64) -> int:
    """Return the first slot that holds `key`, or MISSING."""
    scrambled, slot = key * _SCRAMBLE, _home(table, key)
    slot += np.uint64(table[slot].key < scrambled)  # the likely step, with no branch to mispredict
    while table[slot].key < scrambled:
        slot += np.uint64(1)
    return (
        int(np.int64(slot)) if (table[slot].key == scrambled) & (scrambled != _EMPTY) else MISSING
    )


@inline
def expect(table: Array, key: np.uint64) -> None:
    """Start fetching the memory that a lookup of `key` will need."""
    prefetch(table, _home(table, key) + np.uint64(1), 0)


@inline
def extend_key(key: np.uint64, item: int | np.uint64) -> np.uint64:
    """Hash a sequence item by item, starting from NO_KEY."""
    mixed = (key + np.uint64(item) + np.uint64(1)) * _SCRAMBLE
    return mixed ^ (mixed >> _HALF)
