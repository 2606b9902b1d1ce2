"""Rebuild the bundled model and its word list.

    python tools/train_bundled.py ../shared/data    the files that the bundled model was made from
    python tools/train_bundled.py corpora           what `lmseg corpus fetch` downloads

Run it again to resume. A GPU is used if there is one.
"""

import argparse
import logging
from pathlib import Path

from lmseg.corpus.encoded import fingerprints
from lmseg.corpus.reader import read_corpora, read_corpus
from lmseg.corpus.sentence import Sentence
from lmseg.files import read_lines, write_text
from lmseg.systems import SYSTEMS
from lmseg.training import Settings, train

ROOT = Path(__file__).parents[1]
RAW = ("raw/myxnli.txt", "raw/tico19.txt", "raw/voa-2025.txt", "zawgyi/voa-2016.txt")
ABOUT = {
    "credit": "myPOS 3.0, by Ye Kyaw Thu, Khin War War Htike, Zar Zar Hlaing and colleagues",
    "licence": "CC BY-NC-SA 4.0: not for commercial use",
    "note": "`lmseg train` makes a model from your own corpus; the code is MIT",
}


def gold_and_dev(data: Path) -> tuple[list[Sentence], list[Sentence]]:
    official = data / "mypos/train.mypos-ver3.txt"
    if not official.exists():
        gold = read_corpora([data / "mypos/train.txt", data / "mypos/train-flat.txt"])
        return gold, read_corpus(data / "mypos/dev.txt")
    gold, test = read_corpus(official), set(fingerprints(read_corpus(data / "mypos/otest.1k.txt")))
    kept = zip(gold, fingerprints(gold), strict=True)
    return [sentence for sentence, fingerprint in kept if fingerprint not in test], []


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--networks", type=int, default=1)
    parser.add_argument("--checkpoints", type=Path, default=ROOT / "build/checkpoints")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("lmseg").setLevel(logging.DEBUG)

    gold, dev = gold_and_dev(options.data)
    files = [options.data / name for name in RAW if (options.data / name).exists()]
    raw = [
        line for file in files for line in read_lines(file) if line and not line.startswith("http")
    ]
    settings = Settings(networks=options.networks, checkpoints=options.checkpoints)
    model = train(
        gold, dev=dev, raw=raw, systems=SYSTEMS.keys() - {"crf"}, settings=settings, about=ABOUT
    )
    model.save(ROOT / "models/mypos.lmseg")
    rows = (("word", "tag", "count"), *model.words())
    write_text(ROOT / "lexicon/words.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows))


if __name__ == "__main__":
    main()
