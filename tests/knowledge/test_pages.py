from collections import Counter

import pytest

from nbpilot_protocols.goals import METRICS
from nbpilot_server.knowledge import Library
from nbpilot_server.knowledge.entries import shipped
from nbpilot_server.knowledge.words import spelling

CARDS = [entry for entry in shipped() if entry.page.kind == "card"]
GUIDES = [entry for entry in shipped() if entry.page.kind == "guide"]


@pytest.mark.parametrize("name", METRICS)
def test_each_metric_has_its_card(name):
    card = Library().card(name)
    assert card.id == f"card/{name.replace('_', '-')}"
    assert Library().card(METRICS[name].label) == card


def test_cards_are_short_and_name_a_trap():
    assert [e.page.id for e in CARDS if not 50 <= len(e.page.text.split()) <= 120] == []
    assert [e.page.id for e in CARDS if "The trap:" not in e.page.text] == []


def test_guides_are_short_and_say_which_steps_they_fit():
    assert [e.page.id for e in GUIDES if len(e.page.text.split()) >= 250 or not e.steps] == []


def test_each_page_is_asked_for_in_8_to_15_ways():
    assert [e.page.id for e in shipped() if not 8 <= len(set(e.asked)) <= 15] == []


def test_no_name_belongs_to_two_cards():
    owners = Counter(name for entry in CARDS for name in set(map(spelling, entry.names)))
    assert [name for name, count in owners.items() if count > 1] == []


def test_each_page_is_found_by_its_title_and_its_id():
    library = Library()
    pages = [entry.page for entry in shipped()]
    assert [page.id for page in pages if page not in library.search(page.title)] == []
    assert [library.page(page.id) for page in pages] == pages
    assert library.page("card/../guide/leakage") is None


@pytest.mark.parametrize(
    ("term", "name"),
    [
        ("Root-Mean-Squared Error", "rmse"),
        ("r^2", "r2"),
        ("P values", "p-value"),
        ("cramers v", "cramers-v"),
        ("Cramér’s V", "cramers-v"),
        ("REGULARIZATION", "regularisation"),
        ("standardize", "scaling"),
        ("crossvalidation", "cross-validation"),
        ("sensitivity", "recall"),
    ],
)
def test_a_card_is_found_in_any_spelling(term, name):
    assert Library().card(term).id == f"card/{name}"


@pytest.mark.parametrize("term", ["", "?", "bread", "Joining tables"])
def test_other_words_have_no_card(term):
    assert Library().card(term) is None


def test_terms_open_their_cards_and_are_no_everyday_words():
    terms = Library().terms()
    assert terms["RMSE"] == "card/rmse"
    assert {term: Library().card(term).id for term in terms} == terms
    everyday = {"mean", "target", "recall", "precision", "power", "lift", "fold", "trend", "seed"}
    assert everyday.isdisjoint(map(str.lower, terms))
