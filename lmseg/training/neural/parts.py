"""Add each neural part to a model."""

from dataclasses import replace

import numpy as np

from lmseg.compiled import Array
from lmseg.scorers.vocabulary import context_of
from lmseg.training.material import Material
from lmseg.training.neural import bilstm, rnnlm, window
from lmseg.training.neural.lessons import Lessons
from lmseg.training.neural.teaching import taught_text
from lmseg.training.settings import Settings


def _token_parts(material: Material) -> Array:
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


def add_rnnlm(material: Material, settings: Settings) -> rnnlm.Network:
    lexicon = material.model.lexicon
    tokens = material.gold.language_model_tokens(lexicon)
    dev = None if material.dev is None else material.dev.language_model_tokens(lexicon)
    network = rnnlm.train_rnnlm(tokens, dev, _token_parts(material), settings)
    material.model.add("rnnlm", network.export())
    return network


def add_bilstm(material: Material, settings: Settings) -> list[bilstm.Network]:
    lessons = Lessons.of(material)
    networks = [
        bilstm.train_bilstm(f"bilstm {at + 1}", lessons, replace(settings, seed=settings.seed + at))
        for at in range(settings.networks)
    ]
    material.model.add("bilstm", bilstm.export(networks))
    return networks


def add_window(material: Material, settings: Settings) -> window.Network:
    network = window.train_window(Lessons.of(material), taught_text(material), settings)
    material.model.add("window", network.export())
    return network


ADD = {"rnnlm": add_rnnlm, "bilstm": add_bilstm, "window": add_window}
