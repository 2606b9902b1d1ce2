"""Have a model's strongest system label raw text, for the window network to learn from."""

import numpy as np

from lmseg.blocks import BLOCK
from lmseg.decoder import Decoder
from lmseg.progress import progress
from lmseg.scorers.labels import PLACES, labels_of_words, log_softmax
from lmseg.systems import SYSTEMS
from lmseg.text.prepared import Prepared, batches, prepare
from lmseg.training.material import Material
from lmseg.training.neural.lessons import Labelled

_HARD_SHARE = 0.5  # of a teacher's best path in its labels; the rest is its BiLSTMs' belief


def _labelled(teacher: Decoder, prepared: Prepared, first: int) -> Labelled:
    block = teacher.block(prepared, prepared.units[first : first + BLOCK])
    tokens, count = teacher.best(block), len(teacher.tags) * PLACES
    best = labels_of_words(tokens["stop"] - tokens["first"], tokens["tag"])
    beliefs = best[:, None] == np.arange(count)
    if block.labels is not None:
        soft = np.exp(log_softmax(block.labels[:, :count]))
        beliefs = _HARD_SHARE * beliefs + (1 - _HARD_SHARE) * soft
    return Labelled.of(block.context, beliefs.astype(np.float16))


def taught_text(material: Material) -> list[Labelled]:
    if not material.raw:
        return []
    rankers = [name for name in SYSTEMS if name in material.model.systems and SYSTEMS[name].ranks]
    teacher, pieces = Decoder(material.model, rankers[-1]), []
    with progress("labelling raw text", len(material.raw), "line") as advance:
        for lines in batches(material.raw, 2 * BLOCK):
            prepared = prepare("\n".join(lines))
            pieces += [
                _labelled(teacher, prepared, at) for at in range(0, len(prepared.units), BLOCK)
            ]
            advance(len(lines))
    return [Labelled(*map(np.concatenate, zip(*pieces, strict=True)))] if pieces else []
