"""Trains and tests a scikit-learn model: MODEL TRAINING TEST."""

import csv
import pathlib
import sys
import time

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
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


def build(name, first):
    """Returns a model for texts that are like the first."""
    # Text without spaces is read as characters and their pairs.
    words = {"analyzer": "char", "ngram_range": (1, 2)} if first.count(" ") * 20 < len(first) < 200 else {}
    if name == "nb":
        return make_pipeline(CountVectorizer(**words), MultinomialNB())
    pairs = TfidfVectorizer(**{"ngram_range": (1, 2), **words}, sublinear_tf=True)
    chars = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return {
        "cnb": make_pipeline(pairs, ComplementNB(alpha=0.3)),
        "svc": make_pipeline(pairs, LinearSVC(random_state=0)),
        "svc+chars": make_pipeline(make_union(pairs, chars), LinearSVC(C=0.5, random_state=0)),
    }[name]


start = time.perf_counter()
training, test = read(sys.argv[2]), read(sys.argv[3])
model = build(sys.argv[1], training[0][0])
print(f"{100 * model.fit(*training).score(*test):.2f}", time.perf_counter() - start)
