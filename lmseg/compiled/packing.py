"""Hand many arrays to a driver as one pointer.

numba inspects every array of a tuple on each call, which takes longer than analysing a sentence.
"""

from typing import Any

from numba import types
from numba.experimental import structref

from lmseg.compiled import driver


@structref.register
class _PackType(types.StructRef):
    pass


class Pack(structref.StructRefProxy):
    """Compiled code reads what was packed as `contents`."""

    contents: Any


structref.define_proxy(Pack, _PackType, ["contents"])


@driver
def pack(contents: Any) -> Pack:
    return Pack(contents)
