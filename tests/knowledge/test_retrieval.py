"""The figures of docs/knowledge.md, as floors."""

from pathlib import Path

import pytest
import tomli

from nbpilot_server.knowledge import Library


def questions(name):
    file = Path(__file__).parent / "questions" / f"{name}.toml"
    return tomli.loads(file.read_text(encoding="utf-8"))


def answered(name):
    labels = questions(name)
    assert len(labels) == 30
    assert all(Library().page(id) for ids in labels.values() for id in ids)
    return sum(
        any(page.id in ids for page in Library().search(question, limit=3))
        for question, ids in labels.items()
    )


@pytest.mark.parametrize("name", ["everyday_1", "everyday_2", "everyday_3", "named"])
def test_27_of_30_on_questions_that_the_pages_were_tuned_on(name):
    assert answered(name) >= 27


@pytest.mark.parametrize("name", ["blind_1", "blind_2", "everyday_4"])
def test_27_of_30_on_questions_that_they_were_not(name):
    assert answered(name) >= 27


@pytest.mark.parametrize("name", ["off_topic_1", "off_topic_2"])
def test_18_of_20_off_topic_questions_find_nothing(name):
    assert sum(not Library().search(question) for question in questions(name)) >= 18


def test_44_of_50_off_topic_questions_that_share_our_words_find_nothing():
    assert sum(not Library().search(question) for question in questions("off_topic_3")) >= 44
