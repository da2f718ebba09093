"""How long a count of the boards in ../shared/data/scoring takes. Flags go to `keima gtp`."""

import statistics
import sys
import time

import counting

for size in (9, 19):
    seconds = []
    with counting.start_engine(sys.argv[1:]) as engine:
        for case in counting.cases(size):
            counting.load(engine, case)
            began = time.monotonic()
            engine.ask("final_score")
            seconds.append(time.monotonic() - began)
    print(
        f"{size}x{size}: {len(seconds)} counts, {statistics.mean(seconds):.2f} s on average and "
        f"{max(seconds):.2f} at most"
    )
