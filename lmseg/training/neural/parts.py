"""Add each neural part to a model."""

from dataclasses import replace

import numpy as np

from lmseg.compiled import Array
from lmseg.corpus.sentence import visible
from lmseg.decoder import BLOCK, Decoder
from lmseg.progress import progress
from lmseg.scorers.labels import PLACES, labels_of_words, log_softmax
from lmseg.scorers.vocabulary import context_of
from lmseg.systems import SYSTEMS
from lmseg.text.prepared import batches, prepare
from lmseg.training.material import Material
from lmseg.training.neural import bilstm, rnnlm, window
from lmseg.training.neural.syllables import Labelled, Pairs, Recombiner
from lmseg.training.settings import Settings

_MOST_BILSTM_PAIRS = 30_000
_HARD_SHARE = 0.5  # of a teacher's best path in its labels; the rest is its BiLSTMs' belief


def token_parts(material: Material) -> Array:
    """Describe each token by its tag, its word's first syllable and its last."""
    model, gold = material.model, material.gold
    syllables, tag_count = context_of(model.syllables, gold.units).syllables, len(model.tags)
    tokens = gold.word_tokens(model.lexicon)
    parts = np.full((len(material.levels[0].tokens), 3), tag_count)
    parts[tokens, 0] = gold.tags
    parts[tokens, 1] = tag_count + 1 + 2 * syllables[gold.bounds[:-1]]
    parts[tokens, 2] = tag_count + 2 + 2 * syllables[gold.bounds[1:] - 1]
    parts[model.lexicon.class_tokens, 1:] = tag_count
    return parts


def add_rnnlm(material: Material, settings: Settings) -> None:
    lexicon = material.model.lexicon
    dev = None if material.dev is None else material.dev.language_model_tokens(lexicon)
    network = rnnlm.train_rnnlm(
        material.gold.language_model_tokens(lexicon), dev, token_parts(material), settings
    )
    material.model.add("rnnlm", network.export())


def _gold_and_dev(material: Material) -> tuple[Recombiner, Labelled | None]:
    numbering, dev = material.model.syllables, material.dev
    gold = Recombiner(material.gold, context_of(numbering, material.gold.units))
    return gold, None if dev is None else Labelled.of(context_of(numbering, dev.units), dev.labels)


def add_bilstm(material: Material, settings: Settings, raw=None) -> None:
    gold, dev = _gold_and_dev(material)
    pairs = Pairs.commonest(
        [context_of(material.model.syllables, material.gold.units).sequence], 2, _MOST_BILSTM_PAIRS
    )
    networks = [
        bilstm.train_bilstm(
            f"bilstm {number + 1}",
            gold,
            dev,
            material.syllabary,
            pairs,
            len(material.model.tags),
            replace(settings, seed=settings.seed + number),
            raw,
        )  # fmt: skip
        for number in range(settings.networks)
    ]
    material.model.add("bilstm", bilstm.export(networks))


def label_raw(material: Material, system: str) -> Labelled:
    """Label the raw text with a trained system."""
    teacher, labels = Decoder(material.model, system), len(material.model.tags) * PLACES
    sequences, targets = [], []
    with progress("labelling raw text", len(material.raw), "line") as advance:
        for lines in batches(material.raw, 2 * BLOCK):
            prepared = prepare("\n".join(lines))
            advance(len(lines))
            if not len(prepared.units):
                continue
            block = teacher.block(prepared, prepared.units)
            tokens = teacher.best(block, teacher.masks)
            beliefs = np.eye(labels, dtype=np.float32)[
                labels_of_words(tokens["stop"] - tokens["first"], tokens["tag"])
            ]
            if block.labels is not None and teacher.system.labeller == "bilstm":
                beliefs = _HARD_SHARE * beliefs + (1 - _HARD_SHARE) * np.exp(
                    log_softmax(block.labels[:, :labels])
                )
            text = Labelled.of(block.context, beliefs.astype(np.float16))
            sequences.append(text.sequence)
            targets.append(text.targets)
    return Labelled(np.concatenate(sequences), np.concatenate(targets))


def add_window(
    material: Material, settings: Settings, taught: list[Labelled] | None = None
) -> None:
    if taught is None:
        teacher = max(
            (name for name in material.model.systems if SYSTEMS[name].ranks),
            key=list(SYSTEMS).index,
        )
        taught = [label_raw(material, teacher)] if any(map(visible, material.raw)) else []
    gold, dev = _gold_and_dev(material)
    network = window.train_window(
        gold, taught, dev, material.syllabary, len(material.model.tags), settings
    )
    material.model.add("window", network.export())


ADD = {"rnnlm": add_rnnlm, "bilstm": add_bilstm, "window": add_window}
