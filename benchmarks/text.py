"""That the parser and the tool file readers take time linear in the length of awkward text."""

import gc
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import report, seconds
from tests.support.awkward_text import families, read_repeated

SMALL = 4000


def main():
    gc.disable()  # its pauses depend on all that the process holds, not on the text
    growth = {}
    with tempfile.TemporaryDirectory() as folder:
        for family in families(seed=0):
            read = partial(read_repeated, Path(folder), *family)
            small, large = (min(seconds(partial(read, size)) for _ in range(3)) for size in (SMALL, 10 * SMALL))
            growth[family] = large / small
    worst = max(growth, key=growth.get)
    what = f"Reading 10 times the text, the worst of {len(growth)} awkward kinds"
    report(what, growth[worst], at_most=20, detail=f"{worst!r}; quadratic would be 100")


if __name__ == "__main__":
    main()
