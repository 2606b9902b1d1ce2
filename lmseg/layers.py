"""The same analysis in larger or smaller units than words."""

from typing import Literal, get_args

import numpy as np

from lmseg.compiled import Array
from lmseg.errors import LmsegError, ModelError
from lmseg.lattice import compounds
from lmseg.lattice.paths import TOKEN
from lmseg.model import Model
from lmseg.scorers.labels import PLACE_LETTERS, labels_of_words
from lmseg.token_table import Decoded

Units = Literal["small", "large", "syllable"]


def _syllable_tokens(words: Array) -> Array:
    lengths = words["stop"] - words["first"]
    tokens = np.empty(lengths.sum(), TOKEN)
    tokens["first"] = np.arange(len(tokens)) + (words["first"][0] if len(words) else 0)
    tokens["stop"], tokens["tag"] = tokens["first"] + 1, labels_of_words(lengths, words["tag"])
    tokens["confidence"] = np.repeat(words["confidence"], lengths)
    return tokens


def in_units(model: Model, small: Decoded, units: Units) -> Decoded:
    match units:
        case "small":
            return small
        case "large":
            if not model.has("joiner"):
                raise ModelError("this model has no large units: its corpus marks no compounds")
            large = compounds.join(model.joiner, small.prepared.units, small.tokens)
            return small._replace(tokens=large, parts=small.tokens)
        case "syllable":
            tags = [f"{place}-{tag}" for tag in small.tags for place in PLACE_LETTERS]
            return small._replace(tokens=_syllable_tokens(small.tokens), tags=tags)
    raise LmsegError(f"units must be one of {', '.join(get_args(Units))}, not {units!r}")
