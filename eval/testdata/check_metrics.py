"""Works out each run's metrics again from its scores, with scikit-learn and SciPy."""

import json
import sys

import numpy as np
from scipy import stats
from sklearn import metrics


def agree(name, got, want):
    np.testing.assert_allclose(got, want, rtol=1e-6, atol=1e-9, err_msg=name)


def agree_on_rate(name, rate, events):
    count, total = events.sum(), len(events)
    low, high = stats.beta(count + 1, total - count + 1).interval(0.95)
    want = [count, total, events.mean(), low if count else 0, high if count < total else 1]
    agree(name, [rate[field] for field in ("count", "total", "rate", "low", "high")], want)


def check_calibration(got, confidence, right):
    bins = np.minimum((confidence * 10).astype(int), 9)
    members = [bins == b for b in np.unique(bins)]
    agree("calibration error", got["error"], sum(abs((right[m] - confidence[m]).sum()) for m in members) / len(right))
    pools, pool = [], np.zeros(len(right), bool)
    for m in members:
        pool = pool | m
        if min(confidence[pool].sum(), (1 - confidence[pool]).sum()) >= 5:
            pools, pool = pools + [pool], np.zeros(len(right), bool)
    pools[-1] = pools[-1] | pool
    observed = [n for p in pools for n in (right[p].sum(), (~right[p]).sum())]
    expected = [n for p in pools for n in (confidence[p].sum(), (1 - confidence[p]).sum())]
    agree("chi-squared", [got["chi_squared"], got["p_value"]], list(stats.chisquare(observed, expected, ddof=len(pools) - 1)))


def check(got, lines):
    classes = [c["name"] for c in got["classes"]]
    truth, label, verdict = (np.array([line[field] for line in lines]) for field in ("Truth", "Label", "Verdict"))
    p = np.array([[line["Probabilities"][c] for c in classes] for line in lines])
    agree("accuracy", got["accuracy"], metrics.accuracy_score(truth, label))
    agree("macro F1", got["macro_f1"], metrics.f1_score(truth, label, average="macro", zero_division=0))
    agree("log loss", got["log_loss"], metrics.log_loss(truth, p, labels=classes))
    agree("confusion", got["confusion"], metrics.confusion_matrix(truth, label, labels=classes))
    per_class = metrics.precision_recall_fscore_support(truth, label, labels=classes, zero_division=0)
    for field, want in zip(("precision", "recall", "f1", "documents"), per_class):
        agree(field, [c[field] for c in got["classes"]], want)
    agree_on_rate("errors", got["errors"], truth != label)
    agree_on_rate("unsure", got["unsure"], verdict == "unsure")
    check_calibration(got["calibration"], p.max(axis=1), truth == label)
    if len(classes) == 2:
        agree("area", got["area_above_roc"], 1 - metrics.roc_auc_score(truth == classes[1], p[:, 1]))
    if "spam" in classes:
        agree_on_rate("ham lost", got["spam"]["ham_lost"], verdict[truth != "spam"] == "spam")
        agree_on_rate("spam missed", got["spam"]["spam_missed"], verdict[truth == "spam"] != "spam")


runs = [json.loads(line) for line in sys.stdin]
for run in runs:
    check(run["Metrics"], run["Lines"])
print(len(runs), "runs agree")
