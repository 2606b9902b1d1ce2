"""The language models on their own: ARPA export, a check against kenlm, and perplexity."""

import tempfile
from collections.abc import Iterator, Sequence

import numpy as np

from lmseg.analyzer import Analyzer
from lmseg.compiled import Array
from lmseg.compiled.tables import occupied, original_keys
from lmseg.corpus.encoded import encode
from lmseg.corpus.sentence import NO_TAG, Sentence
from lmseg.errors import LmsegError
from lmseg.files import PathLike, write_whole
from lmseg.model import Model
from lmseg.scorers import ngram, rnnlm
from lmseg.scorers.ngram import SENTENCE_END, SPECIAL_TOKENS, UNKNOWN, Ngram, last_tokens

_LN_10 = float(np.log(10))


def token_names(model: Model) -> list[str]:
    """A token is `word/tag`, or `<unk>/tag` for the words of a tag that were not seen twice."""
    words = [f"{word.text}/{word.tag}" for word in model.words() if word.occurrences > 1]
    classes = [
        f"<unk>/{tag}"
        for tag, token in zip(model.tags, model.lexicon.class_tokens, strict=True)
        if token != UNKNOWN
    ]
    return [*SPECIAL_TOKENS, *words, *classes]


def _words(gram: int, bits: int, names: Sequence[str]) -> str:
    last = names[last_tokens(gram, 1, bits) - 1]
    return f"{_words(gram >> bits, bits, names)} {last}" if gram >> bits else last


def arpa_lines(model: Ngram, names: Sequence[str]) -> Iterator[str]:
    seen = model.table[occupied(model.table)]
    grams = np.append(np.arange(1, len(names) + 1), original_keys(seen).astype(np.int64))
    log_probs, backoffs = (
        np.append(model.unigrams[field], seen[field]) / _LN_10 for field in ("log_prob", "backoff")
    )
    orders = sum(grams >> length * model.bits > 0 for length in range(model.order))
    yield "\\data\\\n"
    for order, count in enumerate(np.bincount(orders, minlength=model.order + 1)[1:], 1):
        yield f"ngram {order}={count}\n"
    for order in range(1, model.order + 1):
        yield f"\n\\{order}-grams:\n"
        for at in np.flatnonzero(orders == order).tolist():
            backoff = f"\t{backoffs[at]:.7g}" if order < model.order else ""
            yield f"{log_probs[at]:.7g}\t{_words(int(grams[at]), model.bits, names)}{backoff}\n"
    yield "\n\\end\\\n"


def export_arpa(model: Model, path: PathLike) -> None:
    with write_whole(path) as stream:
        stream.write("".join(arpa_lines(model.kn, token_names(model))).encode())


def tokens_of(model: Model, sentences: Sequence[Sentence]) -> Array:
    """Return the language-model tokens of gold sentences. Text without tags is analysed first."""
    if NO_TAG in sentences[0].tags and model.tags != [NO_TAG]:
        analyses = Analyzer(model).analyze_many(" ".join(sentence.words) for sentence in sentences)
        sentences = [Sentence(analysis.words, analysis.tags) for analysis in analyses]
    corpus = encode(sentences, model.tags)
    if (corpus.tags < 0).any():
        sentence = sentences[corpus.sentences[corpus.tags.argmin()]]
        raise LmsegError(
            f"{sentence.place}: a tag is not among the model's: {', '.join(model.tags)}"
        )
    return corpus.language_model_tokens(model.lexicon)


def _by_sentence(values: Array, tokens: Array) -> list[Array]:
    return np.split(values, np.flatnonzero(tokens == SENTENCE_END)[:-1] + 1)


def kenlm_differences(model: Model, tokens: Array) -> Array:
    """Return how far kenlm, reading our ARPA file, is from us on each sentence, in log10."""
    try:
        import kenlm
    except ImportError:
        raise LmsegError("the check needs kenlm: pip install kenlm") from None
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    with tempfile.TemporaryDirectory() as folder:
        export_arpa(model, f"{folder}/model.arpa")
        theirs = kenlm.Model(f"{folder}/model.arpa", config)
    names, ours = token_names(model), ngram.score_tokens(model.kn, tokens) / _LN_10
    return np.array(
        [
            abs(
                log_probs.sum()
                - sum(
                    score
                    for score, _, _ in theirs.full_scores(
                        " ".join(names[token] for token in sentence[:-1])
                    )
                )
            )
            for sentence, log_probs in zip(
                _by_sentence(tokens, tokens), _by_sentence(ours, tokens), strict=True
            )
        ]
    )


def perplexities(model: Model, tokens: Array) -> dict[str, float]:
    """Per token, sentence ends included. The mix is linear, in the ratio of the tuned weights."""
    log_probs = {"trigram": ngram.score_tokens(model.kn, tokens)}
    if model.has("rnnlm"):
        log_probs["rnnlm"] = np.concatenate(
            [rnnlm.score_rows(model.rnnlm, row[None])[0] for row in _by_sentence(tokens, tokens)]
        )
        weights = next(weights for weights in model.systems.values() if weights.rnnlm)
        share = weights.rnnlm / (weights.rnnlm + weights.ngram)
        log_probs["mix"] = np.log(
            share * np.exp(log_probs["rnnlm"]) + (1 - share) * np.exp(log_probs["trigram"])
        )
    return {name: float(np.exp(-values.mean())) for name, values in log_probs.items()}
