import pytest

from moodtide import MoodtideError
from moodtide.classifier.cleaning import STEPS, choose_steps, clean


@pytest.mark.parametrize(
    ("step", "text", "words"),
    [
        ("emojis", "low 😞👍🏽 day", "low day"),
        ("emoticons", "low :( :-D at 3:30", "low at 3:30"),
        ("urls", "see https://a.example/b now", "see now"),
        ("hashtags", "low #mood day", "low day"),
        ("mentions", "hi @ann there", "hi there"),
        ("special_characters", "low\u200bday ½", "low day"),
        ("punctuation", "low, day!", "low day"),
        ("symbols", "low $ + 😞", "low 😞"),
        ("digits", "low 24 day", "low day"),
        ("repeated_letters", "soooo good", "soo good"),
        ("uppercase", "LOW Day", "low day"),
        ("contractions", "It’s Ann's, I can't", "It is Ann's, I can not"),
    ],
)
def test_each_step_works_alone_and_only_when_on(step, text, words):
    assert clean([text], [step])[0].split() == words.split()
    assert clean([text], [])[0].split() != words.split()


def test_the_paper_preset_is_all_fourteen_steps():
    assert len(choose_steps("paper")) == 14
    text = "@ann  I'm SOOOO tired :( 😞 #sad https://a.example 24/7!"
    assert clean([text], choose_steps("paper")) == ["i am soo tired"]


def test_a_preset_can_be_adjusted():
    assert set(STEPS) - set(choose_steps("paper,-emojis")) == {"emojis"}
    with pytest.raises(MoodtideError, match="no cleaning step 'emoji'"):
        choose_steps("emoji")
