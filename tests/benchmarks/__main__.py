"""`python -m tests.benchmarks` prints every table. Name some, such as `digits speed`, for fewer."""

import importlib
import os
import sys

TABLES = (
    "digits",
    "speed",
    "tree_speed",
    "terms_speed",
    "compare_speed",
    "growth",
    "file_speed",
    "feature_growth",
    "check_speed",
    "page_speed",
    "office_speed",
    "tree_accuracy",
    "tree_advice",
    "curves",
    "compounds",
    "forecasts",
    "reading",
    "warnings",
    "truth",
)

chosen = sys.argv[1:] or TABLES
if unknown := set(chosen) - set(TABLES):
    sys.exit(f"There is no table {', '.join(unknown)}. Choose from: {', '.join(TABLES)}.")
# One thread, here and in the processes that the tables start. numpy reads this as it loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"tests.benchmarks.{name}").main()
