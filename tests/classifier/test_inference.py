import json
import shutil
import sys
from pathlib import Path
from subprocess import run

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodtide
from moodtide.classifier.bundle import OUTPUTS, SHIPPED, Manifest
from moodtide.classifier.inference import decide
from tests.support.posts import LOW, ORDINARY

_TEXTS = st.text(max_size=30) | st.lists(st.sampled_from([*LOW, ORDINARY])).map(" ".join)


@given(st.lists(_TEXTS, min_size=1, max_size=12))
def test_a_post_scores_the_same_alone_and_in_any_batch(classifier, texts):
    alone = np.vstack([classifier.probabilities([text]) for text in texts])
    np.testing.assert_allclose(classifier.probabilities(texts), alone, atol=1e-6)


def test_plain_posts_get_the_plain_label():
    texts = [LOW[0], "I had another panic attack, my anxiety is awful", ORDINARY, ""]
    rows = moodtide.classify(texts)
    assert [row["label"] for row in rows] == ["depression", "anxiety", "normal", "normal"]
    for row in rows:
        assert row["p_normal"] + row["p_depression"] + row["p_anxiety"] == pytest.approx(1, 1e-5)


def test_the_shipped_bundle_is_small_and_holds_no_handle(classifier):
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 15_000_000
    assert {token for token in classifier.bundle.tokens if "@" in token} <= {
        "@",
        "@user",
        "@user's",
    }
    assert classifier.bundle.version in (SHIPPED / "card.md").read_text()


def test_serving_does_not_import_tensorflow():
    code = "import sys, moodtide; moodtide.classify('hi'); sys.exit('tensorflow' in sys.modules)"
    assert run([sys.executable, "-c", code]).returncode == 0


def test_a_bundle_from_a_later_release_is_refused():
    shutil.copytree(SHIPPED, "later")
    Path("later/manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(moodtide.MoodtideError, match="upgrade moodtide"):
        moodtide.classify("hi", model="later")


def test_the_shipped_model_beats_tf_idf_on_the_test_set(shared_data):
    figures = moodtide.evaluate(shared_data / "labelled" / "test.csv")
    assert next(row["value"] for row in figures if row["measure"] == "f1") >= 0.78


def test_evaluation_uses_the_weights():
    rows = f'text,label,weight\n"{LOW[0]}",depression,3\n"{LOW[1]}",normal,1\n{ORDINARY},0,"4,0"\n'
    Path("labelled.csv").write_text(rows)
    figures = {row["measure"]: row["value"] for row in moodtide.evaluate("labelled.csv")}
    assert (figures["precision"], figures["specificity"]) == (0.75, 0.8)
    assert figures["f1_anxiety"] is None


def test_an_unknown_label_is_an_error_with_its_line():
    Path("labelled.csv").write_text("text,label\nhi,normal\nhello,glum\n")
    with pytest.raises(moodtide.MoodtideError, match=r"labelled\.csv: line 3: label 'glum'"):
        moodtide.evaluate("labelled.csv")


def test_a_post_that_shows_both_syndromes_counts_for_each_and_keeps_one_label():
    manifest = Manifest(
        architecture="", cleaning=(), stride=1, threshold=0.5, flag_thresholds={"both": 0.5}
    )
    outputs = np.ones((3, len(OUTPUTS)), np.float32)
    outputs[:, :4] = [[0.1, 0.6, 0.3, 0.9], [0.1, 0.6, 0.3, 0.1], [0.9, 0.1, 0, 0.9]]
    assert decide(outputs, manifest).select(
        "label", "depression", "anxiety", "symptoms"
    ).rows() == [
        ("depression", True, True, 0),  # no symptom has a threshold, so none is reported
        ("depression", True, False, 0),
        ("normal", False, False, 0),
    ]
