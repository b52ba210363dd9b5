import logging

import pytest

from nbpilot_protocols.conversation import Page
from nbpilot_server.knowledge import Library
from nbpilot_server.knowledge.pieces import PIECE_CHARACTERS, pieces

RULES = Page(id="user/rules.md", title="House rules", text="Give all money in euros.")
ROWS = [f"| item_{number:02} | Answer to question {number}, 1 to 5 |" for number in range(1, 100)]
DICTIONARY = Page(
    id="user/dictionary.md",
    title="Dictionary",
    text="\n".join(
        [
            "# Houses\n",
            "Overall.Qual: Rates the material and finish, from 1 to 10.\n",
            "Income: Of the household, before tax.\n",
            "## Parcels\n",
            "Each sale has a PID from the assessor.\n",
            "## 客户\n",
            "客户等级表示过去一年的消费水平。\n",
            "## Survey\n",
            "| Column | Meaning |\n|---|---|",
            *ROWS,
        ]
    ),
)


def ids(pages):
    return [page.id for page in pages]


@pytest.mark.parametrize(
    ("query", "entry"),
    [
        ("What does Overall.Qual mean?", "Overall.Qual:"),
        ("overall_qual", "Overall.Qual:"),
        ("OverallQual", "Overall.Qual:"),
        ("What is in the income column?", "Income:"),
        ("what is the pid in my file", "PID"),
        ("item_01", "| item_01 |"),
        ("What was asked in item_73?", "| item_73 |"),
        ("客户等级是什么意思？", "客户等级"),
        ("消费", "客户等级"),
    ],
)
def test_an_entry_of_a_dictionary_is_found(query, entry):
    found = Library([RULES, DICTIONARY]).search(query)[0]
    assert entry in found.text
    assert found.id.startswith("user/dictionary.md#")
    assert Library([RULES, DICTIONARY]).page(found.id) == found


@pytest.mark.parametrize(
    "query", ["how do I bake bread", "", "what is the", "?!", "今天天气怎么样"]
)
def test_nothing_is_found_when_nothing_matches(query):
    assert Library([RULES, DICTIONARY]).search(query) == []


def test_our_pages_are_still_found_beside_the_users():
    assert ids(Library([DICTIONARY]).search("What does the RMSE mean?", limit=1)) == ["card/rmse"]


def test_a_users_word_is_found_though_our_phrasings_use_it_too():
    page = Page(id="user/terms.md", title="Terms", text="A refund is money sent back in 30 days.")
    assert Library([page]).search("What counts as a refund?")[0] == page


def test_asking_what_a_term_means_is_not_asking_about_the_mean():
    assert "card/median" not in ids(Library().search("What does AUC mean?"))
    assert "card/median" in ids(Library().search("What does the mean tell me?"))


def test_libraries_share_no_pages_of_the_users():
    changed = RULES.replace(text="Give all money in yen.")
    assert Library([RULES]).search("euros") == [RULES]
    assert Library([changed]).search("euros") == Library().search("euros") == []
    assert Library().page(RULES.id) is None


def test_indexing_logs_nothing(caplog):
    with caplog.at_level(logging.DEBUG):
        assert Library([RULES.replace(id="user/unseen.md")]).search("euros")
    assert caplog.records == []


def test_the_pieces_of_a_table_keep_its_head_and_each_row_once():
    parts = [piece for piece in pieces(DICTIONARY) if piece.title == "Dictionary: Survey"]
    assert len(parts) > 2
    assert all("| Column | Meaning |" in piece.text for piece in parts)
    assert [row for piece in parts for row in piece.text.split("\n") if "item_" in row] == ROWS


@pytest.mark.parametrize("text", ["word " * 900, "字" * 4000, "a line\r\n" * 900, "a\n\n" * 900])
def test_text_without_headings_is_cut_and_nothing_is_lost(text):
    parts = pieces(Page(id="user/notes.txt", title="Notes", text=text))
    assert max(len(piece.text) for piece in parts) <= PIECE_CHARACTERS
    assert "".join("".join(piece.text for piece in parts).split()) == "".join(text.split())


def test_a_bare_heading_is_no_piece_of_its_own():
    text = "# Sales\n\n## Orders\nOne row each.\n## Notes\n" + "More words.\n\n" * 100
    first = pieces(Page(id="n", title="Notes", text=text))[0]
    assert first.text == "# Sales\n\n## Orders\nOne row each."


def test_a_comment_in_code_is_no_heading():
    text = "# Loading\n```python\n# read it\nload()\n```\n" + "More words.\n\n" * 100
    titles = {piece.title for piece in pieces(Page(id="n", title="Notes", text=text))}
    assert titles == {"Notes: Loading"}


@pytest.mark.parametrize(
    ("step", "guide"),
    [
        ("Split off the holdout. Keep rows that no choice has seen.", "validation"),
        ("Look at missing values", "missing-data"),
        ("Screen the columns for identifiers, constants and leaks", "leakage"),
        ("Test whether the groups differ in weight", "choosing-a-test"),
        ("Join the look-up tables", "joins"),
        ("Perturb the data and compare the results", "lifecycle"),
        ("Fit a baseline and a readable model", "modelling"),
    ],
)
def test_a_step_gets_its_guide_and_no_unrelated_page(step, guide):
    assert ids(Library([DICTIONARY]).fitting(step)) == [f"guide/{guide}"]


@pytest.mark.parametrize("step", ["Load the data", "Import the libraries", "Save the model", ""])
def test_a_plain_step_gets_nothing(step):
    assert Library([DICTIONARY]).fitting(step) == []


def test_short_rules_always_come_and_only_once():
    library = Library([DICTIONARY, RULES])
    assert library.fitting("Load the data") == [RULES]
    assert library.fitting("Convert all money to euros") == [RULES]
    assert ids(library.fitting("Look at missing values", 1)) == [RULES.id, "guide/missing-data"]


def test_among_many_short_pages_only_the_rules_always_come():
    notes = [Page(id=f"user/{n}.md", title=f"Note {n}", text="Words. " * 100) for n in range(9)]
    assert Library([*notes, RULES]).fitting("Load the data") == [RULES]


def test_a_rule_in_a_long_page_comes_to_the_step_that_it_bears_on():
    text = "Desks are shared.\n\n" * 300 + "We never fill in missing values."
    library = Library([Page(id="user/handbook.txt", title="Handbook", text=text)])
    assert "never fill in" in library.fitting("Look at missing values")[0].text
    assert library.fitting("Load the data") == []


def test_a_users_page_comes_before_a_guide():
    theirs, ours = Library([DICTIONARY]).fitting("Impute the missing values of Overall.Qual")
    assert "Overall.Qual" in theirs.text
    assert ours.id == "guide/missing-data"
