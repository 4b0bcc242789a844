"""Trains and tests a scikit-learn model: MODEL TRAINING TEST."""

import csv
import pathlib
import sys
import time

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def read(path):
    """Returns the texts and the labels of a folder of classes or of a table."""
    path = pathlib.Path(path)
    if path.is_dir():
        rows = [(f.parent.name, f.read_text("latin-1")) for f in sorted(path.glob("*/*"))]
    else:
        with path.open(encoding="utf-8", newline="\n") as lines:
            lines = list(lines)
        if lines[0].startswith("index_id"):
            rows = [row[1:] for row in csv.reader(lines[1:], delimiter="\t")]
        else:
            rows = [line.split("\t", 1) for line in lines]
    return [text for _, text in rows], [label for label, _ in rows]


start = time.perf_counter()
name, training, test = sys.argv[1], read(sys.argv[2]), read(sys.argv[3])
# Text without spaces is read as characters and their pairs.
first = training[0][0]
words = {"analyzer": "char", "ngram_range": (1, 2)} if first.count(" ") * 20 < len(first) < 200 else {}
if name == "nb":
    model = make_pipeline(CountVectorizer(**words), MultinomialNB())
else:
    model = make_pipeline(TfidfVectorizer(**{"ngram_range": (1, 2), **words}, sublinear_tf=True), LinearSVC())
print(f"{100 * model.fit(*training).score(*test):.2f}", time.perf_counter() - start)
