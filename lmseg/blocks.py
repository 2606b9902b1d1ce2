"""Decode a text of any length in blocks of bounded size."""

from collections.abc import Callable

import numpy as np

from lmseg.compiled import Array
from lmseg.lattice.paths import TOKEN
from lmseg.text.units import ALWAYS

BLOCK = 2048  # units
_OVERLAP = 64  # units of context on both sides of a cut within a sentence


def in_blocks(units: Array, decode_block: Callable[[Array], Array]) -> Array:
    """Decode whole sentences a block at a time, and longer ones in blocks that overlap."""
    if 0 < len(units) <= BLOCK:
        return decode_block(units)
    tokens = np.empty(len(units), TOKEN)
    start, done, count = 0, 0, 0
    while done < len(units):
        end = min(start + BLOCK, len(units))
        openings = np.flatnonzero(units["opens_sentence"][done + 1 : end + 1])
        whole = end == len(units) or len(openings) > 0
        if whole and end < len(units):
            end = done + 1 + openings[-1]
        block = units[start:end]
        if start < done:
            block = block.copy()
            block["boundary"][done - start] = ALWAYS
        found = decode_block(block)
        found["first"] += start
        found["stop"] += start
        found = found[np.searchsorted(found["first"], done) :]
        if not whole:
            found = found[: max(1, np.searchsorted(found["stop"], end - _OVERLAP))]
        tokens[count : count + len(found)] = found
        count, done = count + len(found), int(found["stop"][-1])
        lead_in = found["first"][found["first"] >= done - _OVERLAP]
        start = done if whole or not len(lead_in) else int(lead_in[0])
    return tokens[:count]
