"""Distinct-1 and -2 of a JSON Lines file's responses with NLTK, printed as JSON.

word_tokenize would also split sentences, which needs a download and more time, so this is NLTK at its fastest.
"""

import json
import sys

from nltk import ngrams, word_tokenize

with open(sys.argv[1]) as file:
    responses = [word_tokenize(json.loads(line)["response"], preserve_line=True) for line in file]
grams = {n: [gram for tokens in responses for gram in ngrams(tokens, n)] for n in (1, 2)}
print(json.dumps({f"distinct_{n}": len(set(found)) / len(found) for n, found in grams.items()}))
