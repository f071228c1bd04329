"""Prints the test splits as JSON Lines: python -m training.predictors.print_test_split DATA"""

import json
import sys
from pathlib import Path

from training.predictors.splits import key, labelled

splits = labelled(Path(sys.argv[1]))
trained = {key(example.text) for example in splits["train"]}
for example in splits["test"]:
    seen = key(example.text) in trained
    print(json.dumps({"text": example.text, "source": example.source, "labels": example.labels, "seen": seen}))
