"""Prints the test splits as JSON Lines: python -m training.predictors.print_test_split DATA"""

import json
import sys
from pathlib import Path

from training.predictors.splits import labelled

for example in labelled(Path(sys.argv[1]))["test"]:
    print(json.dumps({"text": example.text, "source": example.source, "labels": example.labels}))
