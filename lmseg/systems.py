"""The systems that a model can hold, and which of its parts each one runs on."""

from typing import NamedTuple


class Margins(NamedTuple):
    """How far behind the best a rival may be, at each stage, and still be followed."""

    labels: float  # an edge, in nats of its syllables' label scores
    unigrams: float  # the best path through an edge, by unigrams; from here on in weighted nats
    beam: float  # a path, during the search
    rescoring: float  # the best path through an edge, for the RNNLM to see it

    def times(self, factor: float) -> "Margins":
        return Margins(*(margin * factor for margin in self))


# Chosen on dev, to cost about 0.05 F1 at most against WIDE.
_UNLABELLED = Margins(labels=0.0, unigrams=5.0, beam=3.5, rescoring=2.5)
_FAST = Margins(labels=6.0, unigrams=2.0, beam=2.0, rescoring=0.0)
_DEFAULT = Margins(labels=7.0, unigrams=4.0, beam=4.0, rescoring=2.0)
_DECIDED = Margins(labels=5.0, unigrams=1.0, beam=1.0, rescoring=0.0)
_BILSTM = Margins(labels=8.0, unigrams=5.0, beam=5.0, rescoring=3.0)
WIDE = Margins(labels=9.0, unigrams=6.5, beam=6.5, rescoring=4.5)  # for ranking and confidence


class System(NamedTuple):
    summary: str
    margins: Margins
    labeller: str | None = None  # the part that scores each syllable's labels
    rnnlm: bool = False
    ngram: str = "kn"
    ranks: bool = True  # if not, the labeller alone decides, and there is no lattice to rank


# From the weakest to the strongest.
SYSTEMS = {
    "maxmatch-hmm": System("longest match, then an HMM", _DECIDED, "hmm", ranks=False),
    "trigram": System("relative-frequency trigrams", _UNLABELLED, ngram="trigram"),
    "crf": System("syllable CRF", _DECIDED, "crf", ranks=False),
    "kn": System("Kneser-Ney trigram", _UNLABELLED),
    "rnnlm": System("kn, rescored by the RNNLM", _UNLABELLED, rnnlm=True),
    "bilstm": System("voting syllable BiLSTMs", _DECIDED, "bilstm", ranks=False),
    "fast": System("kn and the window scorer", _FAST, "window"),
    "default": System("fast, rescored by the RNNLM", _DEFAULT, "window", rnnlm=True),
    "accurate": System("kn, the BiLSTMs and the RNNLM", _BILSTM, "bilstm", rnnlm=True),
}

# What `train` builds unless told otherwise: all that takes minutes rather than hours.
USUAL_SYSTEMS = ("maxmatch-hmm", "trigram", "kn", "rnnlm", "fast", "default")
