"""Ding et al.'s check for corpus builders: what a corpus's other parts would label differently."""

from collections import defaultdict
from collections.abc import Sequence

from lmseg.analyzer import Analyzer
from lmseg.corpus.sentence import Sentence
from lmseg.errors import LmsegError
from lmseg.evaluation.alignment import Mismatch, mismatches, predict
from lmseg.progress import progress
from lmseg.training.material import counted_model, tag_set


def audit(gold: Sequence[Sentence], folds: int) -> list[tuple[Mismatch, list[Sentence]]]:
    """Cross-validate `kn`. Return each pattern that it analyses otherwise, commonest first."""
    if len(gold) < folds:
        raise LmsegError(f"{gold[0].path}: {len(gold)} sentences are too few for {folds} folds")
    tags, places = tag_set(gold), defaultdict(list)
    with progress("cross-validating", folds, "fold") as advance:
        for fold in range(folds):
            model = counted_model(
                [sentence for at, sentence in enumerate(gold) if at % folds != fold], tags
            )
            for sentence, predicted in zip(
                gold[fold::folds], predict(Analyzer(model), gold[fold::folds]), strict=True
            ):
                for mismatch in mismatches(sentence, predicted):
                    places[mismatch].append(sentence)
            advance(1)
    by_count = sorted(places.items(), key=lambda item: (-len(item[1]), item[0]))
    return [
        (mismatch, sorted(sentences, key=lambda sentence: (sentence.path, sentence.line)))
        for mismatch, sentences in by_count
    ]
