"""Rebuild the syllable counts that tell Zawgyi from Unicode.

    python tools/count_syllables.py ../shared/data

Only CC0 and public-domain text goes in, so the table is as free as the code.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import lmseg
from lmseg.text.detection import SYLLABLE_COUNTS, detector_says_zawgyi

FILES = ("raw/tico19.txt", "raw/voa-2025.txt", "zawgyi/voa-2016.txt")
MARKS = (
    "\u103b?\u103c?\u103d?\u103e?\u1031?[\u102d\u102e\u1032]?[\u102f\u1030]?[\u102b\u102c]?\u1036?"
)
WELL_FORMED = re.compile(
    f"[၌၍၏]|(င\u103a\u1039|[က-အ]\u1039)?[က-ဪဿ၎]\u103a?{MARKS}\u1037?\u103a?\u1038?"
    "([က-အ][\u103b\u103e]?\u1037?\u103a\u102f?\u1038?)?"
)


def main(data: Path) -> None:
    counts: Counter[str] = Counter()
    for name in FILES:
        for line in (data / name).read_text("utf-8").splitlines():
            typed_in_zawgyi = detector_says_zawgyi(line)
            if typed_in_zawgyi == name.startswith("zawgyi"):
                clean = lmseg.normalize(line, zawgyi="yes" if typed_in_zawgyi else "no")
                counts.update(lmseg.syllables(clean, zawgyi="no"))
    rows = [
        f"{syllable}\t{count}\n"
        for syllable, count in sorted(counts.items(), key=lambda row: (-row[1], row[0]))
        if WELL_FORMED.fullmatch(syllable)
    ]
    SYLLABLE_COUNTS.write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
