"""From gold corpora to a model that holds the systems asked for."""

import importlib.util
import logging
import os
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np

import lmseg
from lmseg.analyzer import Analyzer
from lmseg.corpus.encoded import encode, fingerprints
from lmseg.corpus.sentence import Sentence
from lmseg.dictionary import in_unicode
from lmseg.dictionary_file import Entry
from lmseg.errors import LmsegError
from lmseg.model import Model
from lmseg.systems import SYSTEMS, USUAL_SYSTEMS
from lmseg.training.compounds import train_joiner
from lmseg.training.kneser_ney import relative_frequencies
from lmseg.training.material import Material, add_lexicon, count_material, counted_model, tag_set
from lmseg.training.settings import Settings
from lmseg.training.tuning import tune

log = logging.getLogger("lmseg")

_HELD_OUT_SHARE, _MOST_HELD_OUT, _FEWEST_HELD_OUT = 0.05, 1500, 25
_USUAL_SETTINGS = Settings()


def _needs_torch(system: str) -> bool:
    return SYSTEMS[system].rnnlm or SYSTEMS[system].labeller in ("window", "bilstm")


def _trainable(systems: Iterable[str]) -> list[str]:
    """Return the systems in order of strength, with `kn`, which the others are built on."""
    wanted = {"kn", *systems}
    if unknown := wanted - SYSTEMS.keys():
        raise LmsegError(f"unknown system {min(unknown)!r}; the systems are {', '.join(SYSTEMS)}")
    neural = [system for system in SYSTEMS if system in wanted and _needs_torch(system)]
    if neural and importlib.util.find_spec("torch") is None:
        log.warning("skipping %s, which need torch: pip install torch", ", ".join(neural))
        wanted -= set(neural)
    return [system for system in SYSTEMS if system in wanted]


def _hold_out(gold: Sequence[Sentence], seed: int) -> tuple[Sequence[Sentence], Sequence[Sentence]]:
    """Return training and development sentences. A small corpus is all needed for training."""
    count = min(int(len(gold) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
    if count < _FEWEST_HELD_OUT:
        return gold, []
    distinct, groups = np.unique(fingerprints(gold), return_inverse=True)  # duplicates go together
    places = np.random.default_rng(seed).permutation(len(distinct)) / len(distinct)
    held = places[groups] < count / len(gold)
    if held.mean() > 0.5:
        return gold, []
    return list(compress(gold, ~held)), list(compress(gold, held))


def _with_known_tags(dev: Sequence[Sentence], tags: list[str]) -> list[Sentence]:
    known = set(map(str.casefold, tags))
    usable = [each for each in dev if known.issuperset(map(str.casefold, each.tags))]
    for sentence in dev:
        if strange := [tag for tag in sentence.tags if tag.casefold() not in known]:
            fault = f"{sentence.place}: the training corpus has no tag {strange[0]!r}"
            if 2 * len(usable) < len(dev):
                raise LmsegError(f"{fault}; its tags are {', '.join(tags)}")
            log.warning("%s; tuning without the %d such sentences", fault, len(dev) - len(usable))
            break
    return usable


def _as_sentences(
    entries: Sequence[Entry], gold: Sequence[Sentence], tags: list[str]
) -> list[Sentence]:
    """Give each lexicon entry that has no tag the one that `kn` picks for it."""
    entries = in_unicode(list(entries))
    tagged = [Sentence([entry.word], [entry.tag]) for entry in entries if entry.tag is not None]
    if untagged := [entry.word for entry in entries if entry.tag is None]:
        analyzer = Analyzer(counted_model(gold, tags), zawgyi="no")
        analyses = analyzer.analyze_many(untagged, pretokenized=True)
        tagged += [Sentence(analysis.words, analysis.tags) for analysis in analyses]
    return tagged


def _add_parts(material: Material, system: str, settings: Settings) -> None:
    """Train whatever the system needs that the model does not have yet."""
    model, needs = material.model, SYSTEMS[system]
    if needs.ngram == "trigram":
        model.add("trigram", relative_frequencies(material.levels))
    if needs.labeller == "hmm":
        from lmseg.baselines.maxmatch import train_hmm

        model.add("hmm", train_hmm(material.gold, model.lexicon))
    if needs.labeller == "crf":
        from lmseg.baselines.crf import train_crf

        variant = settings.crf_scheme, settings.crf_template, settings.crf_tags
        model.add("crf", train_crf(material.gold, *variant))
    if _needs_torch(system):
        from lmseg.training.neural import parts

        for part in (needs.rnnlm and "rnnlm", needs.labeller):
            if part and not model.has(part):
                parts.ADD[part](material, settings)


def train(
    gold: Sequence[Sentence],
    *,
    dev: Sequence[Sentence] = (),
    raw: Sequence[str] = (),
    lexicon: Sequence[Entry] = (),
    systems: Iterable[str] = USUAL_SYSTEMS,
    settings: Settings = _USUAL_SETTINGS,
    about: dict[str, Any] | None = None,
) -> Model:
    """Train a model. Without `dev`, some sentences are held out to tune the weights."""
    if not gold:
        raise LmsegError("the corpus is empty")
    wanted, tags = _trainable(systems), tag_set(gold)
    extra = _as_sentences(lexicon, gold, tags)
    training, held_out = (gold, ()) if dev else _hold_out(gold, settings.seed)
    dev = _with_known_tags(dev or held_out, tags)
    if raw and not any(SYSTEMS[system].labeller == "window" for system in wanted):
        log.warning("raw text teaches only fast and default, and neither is being trained")

    material = count_material(training, dev, raw, extra, tags, settings.order)
    # The window scorer comes last, so that the strongest of the others can teach it.
    for system in sorted(wanted, key=lambda system: SYSTEMS[system].labeller == "window"):
        log.info("training %s", system)
        _add_parts(material, system, settings)
        material.model.systems[system] = tune(material.model, system, dev)
    model = material.model
    if held_out:
        model = _with_held_out(material, gold, held_out, extra, settings)
    if joiner := train_joiner(gold, tags, settings.seed):
        model.add("joiner", joiner)
    model.arrays["seen.sentences"] = np.unique(fingerprints(gold))
    model.about = {
        "lmseg": lmseg.__version__,
        "corpora": sorted(map(os.path.basename, {sentence.path for sentence in gold})),
        "sentences": len(gold),
        "words": sum(len(sentence.words) for sentence in gold),
        "seed": settings.seed,
        **(about or {}),
    }
    return model


def _with_held_out(
    material: Material,
    gold: Sequence[Sentence],
    held_out: Sequence[Sentence],
    extra: list[Sentence],
    settings: Settings,
) -> Model:
    """Give the held-out sentences back, once they have tuned the weights.

    Counts are simply taken again. Networks are tied to their vocabulary, so with those the
    held-out words join the lexicon as if seen once.
    """
    trained, tags = material.model, material.model.tags
    if any(map(_needs_torch, trained.systems)):
        add_lexicon(trained, material.gold, encode([*extra, *held_out], tags))
    else:
        material = count_material(gold, [], [], extra, tags, settings.order)
        material.model.systems = trained.systems
    for system in trained.systems:
        if material.model is not trained or SYSTEMS[system].labeller == "hmm":
            _add_parts(material, system, settings)
    return material.model
