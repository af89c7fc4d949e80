"""Each study at its quick size, on invented posts in which one word gives the label away."""

import csv
import json
import random
import shutil
from pathlib import Path

import pytest
from PIL import Image

import moodtide
from tests.support.posts import command, json_rows, tweet, write_lines

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TELLS = {"normal": "picnic", "depression": "gloom", "anxiety": "dread"}
QUERIED = "I am happy", "I'm depressed", "I feel anxious"
_FILLERS = [a + b + c for a in "bdfgklmp" for b in "aeiou" for c in ("n", "t", "sk", "mp")]
_draw = random.Random()


@pytest.fixture(autouse=True)
def _seeded():
    _draw.seed(0)


def text(tell):
    return " ".join([*_draw.sample(_FILLERS, 7), tell])


def write_csv(rows, name="data.csv"):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def posts():
    labels = ["normal", "depression", "normal", "anxiety"] * 75
    codes = {"normal": "", "depression": "m", "anxiety": "w"}
    write_csv([{"text": text(TELLS[x]), "label": x, "symptoms": codes[x]} for x in labels])


def study(name, *options):
    """Its rows, by section."""
    command("study", name, "--data", "data.csv", "--quick", *options)
    assert "data:image/png" in Path(f"study-{name}/report.html").read_text()
    sections = json.loads(Path(f"study-{name}/report.json").read_text())["sections"]
    return {section["title"]: section["rows"] for section in sections}


def served_labels():
    tweets = write_lines(tweet(n + 1, text=text(tell)) for n, tell in enumerate(TELLS.values()))
    with moodtide.Monitor("served.db", model="bundle") as monitor:
        assert sum(monitor.run(tweets).outcomes.values()) == len(TELLS)
    return [row["label"] for row in json_rows("classify", tweets, "--model", "bundle")]


def test_hybrids(posts):
    write_lines(tweet(n, n, text=text(phrase)) for n, phrase in enumerate(QUERIED * 60))
    write_csv([{"text": text(TELLS[x]), "label": x} for x in [*TELLS] * 9], "outside.csv")
    found = study("hybrids", "--posts", "posts.jsonl", "--outside", "outside.csv")
    assert len({row["model"] for row in found["Models"]}) == len(found["Outside data"]) == 8
    assert len(found["Three classes against two"]) == 4
    assert len(found["Keyword labels against read labels"]) == 4


def test_resampling_exports_a_linear_model(posts):
    rows = study("resampling", "--export", "bundle")["Models"]
    f1 = {(row["model"], row["sampling"]): row["f1"] for row in rows}
    assert len(f1) == 1 + 6 * 3
    assert f1["SVM", "SMOTE"] > 0.95
    assert f1['contains "depress"', "no training"] == 0
    assert served_labels() == list(TELLS)


def test_symptoms_resumes_and_repeats(posts):
    first = study("symptoms")
    ablation = {row["class"]: row for row in first["Ablation"]}
    assert ablation["depressed mood"]["f1"] == ablation["worry"]["f1"] == 1
    assert "fatigue" not in ablation

    next(Path("study-symptoms").rglob("*.npz")).unlink()
    assert command("study", "symptoms", "--data", "data.csv", "--quick").stderr.count("fold") == 1
    shutil.rmtree("study-symptoms")
    assert study("symptoms") == first


def test_transformers_exports_a_fine_tuned_model(posts):
    found = study("transformers", "--checkpoint", ENCODER, "--epochs", 4, "--export", "bundle")
    assert {row["model"]: row["auc"] for row in found["Posts"]}[ENCODER] > 0.95
    assert served_labels() == list(TELLS)


def test_transformers_reads_the_posts_and_bios_of_listed_authors():
    tells = ["picnic", "gloom"] * 10
    write_csv([{"author_id": n, "ill": n % 2} for n in range(len(tells))])
    write_lines(
        tweet(f"1{n}0{day}", n, day, text(tell))
        | {"author": {"id": str(n), "description": text(tell)}}
        for n, tell in enumerate(tells)
        for day in range(2)
    )
    options = "--author-label", "ill", "--posts", "posts.jsonl", "--checkpoint", ENCODER
    assert list(study("transformers", *options)) == ["Posts", "Bios"]


def test_multimodal_finds_a_label_in_the_colours_and_stops_at_the_self_report():
    Image.new("RGB", (32, 32), "yellow").save("0.png")
    Image.new("RGB", (32, 32), "navy").save("1.png")
    days = {1: "picnic", 2: "picnic", 3: "I was diagnosed with depression"}
    write_csv(
        [
            {"author_id": n, "author_label": n % 2, "created_at": f"2024-01-0{day}"}
            | {"text": text(tell), "image": f"{n % 2}.png" if day == 1 else ""}
            for n in range(8)
            for day, tell in days.items()
        ]
    )
    found = study("multimodal", "--checkpoint", ENCODER)
    f1 = {row["modalities"]: row["f1"] for row in found["Ablation by modality"]}
    assert (len(f1), f1["colours"]) == (7, 1)
    assert {(r["label"], r["posts"]) for r in found["Authors"]} == {
        ("normal", 3),
        ("depression", 2),
    }


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("symptoms", "text,label\nhi,glum\n", {}, "line 2: label 'glum'"),
        ("symptoms", "text,label\nhi,0\nlow,1\n", {}, "too few examples"),
        ("symptoms", "author_id,label\n1,0\n", {}, "--posts"),
        ("symptoms", "text,author_id,author_label\na,7,0\nb,7,1\n", {}, "line 3: this author"),
        ("symptoms", "text,label\nhi,0\n", {"export": "bundle"}, "only these studies"),
        ("symptoms", "text,label\nhi,0\n", {"fold": 3}, "no option 'fold'"),
        ("astrology", "text,label\nhi,0\n", {}, "not a study"),
    ],
)
def test_a_study_that_cannot_run_says_why(name, content, options, cause):
    Path("data.csv").write_text(content)
    with pytest.raises(moodtide.MoodtideError, match=cause):
        moodtide.study(name, "data.csv", **options)
