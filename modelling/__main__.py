"""Rebuild the shipped model: python -m modelling DATA_FOLDER

Each stage is kept in .model, so a second run resumes. Delete that folder to start again.
"""

import json
import logging
import sys
from pathlib import Path

from msgspec.structs import replace

from modelling import authors, student
from modelling.card import escalation_section, shipped_card
from modelling.corpus import Corpus
from modelling.teacher import Teacher
from modelling.transfer import transfer_set
from moodtide.aggregator.accounts import WEIGHTS_FILE
from moodtide.classifier.bundle import SHIPPED
from moodtide.classifier.evaluation import evaluate
from moodtide.classifier.inference import Classifier, decide
from moodtide.classifier.training.calibration import calibrated_bundle, raw_bundle
from moodtide.classifier.training.trainer import with_targets

WORK = Path(".model")


def main(corpus: Corpus) -> None:
    teacher, training = Teacher(WORK), corpus.training
    teacher.fit(training["text"].to_list(), with_targets(training)["targets"].to_numpy())
    asked, plain = transfer_set(training, corpus.unlabelled)
    taught = student.lessons(training, asked, teacher.logits(asked["text"]), plain)
    network, tokens = student.distil(taught, corpus.validation, teacher.word_vectors, WORK)

    raw = Classifier(raw_bundle(network, tokens, student.RECIPE))
    ours, theirs = (
        (student.probabilities(teacher.logits(texts)), raw.probabilities(texts.to_list()))
        for texts in (corpus.validation["text"], corpus.stream_sample["text"])
    )
    validation = corpus.validation.with_columns(weight=student.stream_weights(ours, theirs))
    classifier = Classifier(calibrated_bundle(network, tokens, validation, student.RECIPE))

    accounts = authors.Accounts.load(corpus, classifier)
    ordinary = authors.few_ordinary_authors(corpus.ordinary_sample["text"].to_list(), classifier)
    weights = authors.fit_weights(accounts.labels, accounts.posts, ordinary)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")

    manifest, test = classifier.bundle.manifest, corpus.test
    flags = manifest.flag_thresholds
    at_half = replace(manifest, threshold=0.5, flag_thresholds=dict.fromkeys(flags, 0.5))
    by_teacher = decide(student.probabilities(teacher.logits(test["text"])), at_half)
    measures = {
        "Validation": evaluate(validation, classifier.score(validation["text"].to_list()), flags),
        "Test": evaluate(test, classifier.score(test["text"].to_list()), flags),
        "The teacher, on test": evaluate(test, by_teacher, flags),
    }
    escalation = escalation_section(accounts, ordinary, corpus, classifier)
    classifier.bundle.save(SHIPPED, shipped_card(corpus, classifier, taught, measures, escalation))
    print(f"Shipped {classifier.bundle.version}. Its figures are in {SHIPPED / 'card.md'}.")


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    for name in "moodtide", "modelling":
        logging.getLogger(name).setLevel(logging.INFO)
    main(Corpus(Path(sys.argv[1])))
