"""The systems that a model can hold, and which of its parts each one runs on."""

from typing import NamedTuple


class System(NamedTuple):
    summary: str
    labeller: str | None = None  # the part that scores each syllable's labels
    rnnlm: bool = False
    ngram: str = "kn"
    ranks: bool = True  # if not, the labeller alone decides, and there is no lattice to rank


# From the weakest to the strongest.
SYSTEMS = {
    "maxmatch-hmm": System("longest match, then an HMM", labeller="hmm", ranks=False),
    "trigram": System("relative-frequency trigrams", ngram="trigram"),
    "crf": System("syllable CRF", labeller="crf", ranks=False),
    "kn": System("Kneser-Ney trigram"),
    "rnnlm": System("kn, rescored by the RNNLM", rnnlm=True),
    "bilstm": System("voting syllable BiLSTMs", labeller="bilstm", ranks=False),
    "fast": System("kn and the window scorer", labeller="window"),
    "default": System("fast, rescored by the RNNLM", labeller="window", rnnlm=True),
    "accurate": System("kn, the BiLSTMs and the RNNLM", labeller="bilstm", rnnlm=True),
}

# What `train` builds unless told otherwise: all that takes minutes rather than hours.
USUAL_SYSTEMS = ("maxmatch-hmm", "trigram", "kn", "rnnlm", "fast", "default")
