"""Everything that scores syllable labels, behind one signature. Add a new context scorer here."""

from collections.abc import Callable

import numpy as np

from lmseg.compiled import Array
from lmseg.model import Crf, Hmm, Model
from lmseg.scorers import bilstm, window
from lmseg.scorers.vocabulary import Context
from lmseg.systems import SYSTEMS
from lmseg.text.prepared import Prepared

# From a text, some of its units and their context to a row of label scores for each unit.
Labeller = Callable[[Prepared, Array, Context], Array]


def labeller_of(model: Model, system: str) -> Labeller | None:
    match SYSTEMS[system].labeller:
        case "window":
            net = model.window
            return lambda _, __, context: window.score_labels(net, context)
        case "bilstm" if SYSTEMS[system].ranks:
            nets = model.bilstm
            return lambda _, __, context: np.mean(bilstm.score_labels(nets, context), axis=0)
        case "bilstm":
            from lmseg.baselines.voting import VotingLabeller

            return VotingLabeller(model.bilstm, len(model.tags))
        case "crf":
            from lmseg.baselines.crf import CrfLabeller

            return CrfLabeller(model.part("crf", Crf), len(model.tags))
        case "hmm":
            from lmseg.baselines.maxmatch import MaxmatchLabeller

            return MaxmatchLabeller(model.part("hmm", Hmm), model.lexicon)
    return None
