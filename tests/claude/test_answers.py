"""Answers come out as written, and a bad placeholder costs no more. Replies are model-written."""

import pytest

from claude.test_conversation import ask, reply
from nbpilot_client.cli.progress import summary
from support.claude import MEAN, Golden, answer, plan, planned, text, write
from support.runs import journal_of, prose_of, result_in, sources
from support.standin import turn

ORDERS = "id,day,total\n153476,2024-03-05,282000.14\n153477,2024-04-09,394.25\n"
COUNTED = "open('count', 'a').write('x')\ndf['fare'] = df['fare'] + 0"  # undone only by a restart


@pytest.fixture
def golden(tmp_path):
    return Golden(tmp_path)


def test_figures_dates_and_tables_keep_their_form_and_the_caveats_reach_the_user(golden):
    golden.data.write_text(ORDERS)
    result = golden.run(
        plan(planned("total", "total > 0")),
        write(
            "total, top = df['total'].sum(), df.loc[0]",
            text("{{df.set_index('id')[['total']]}}"),
            warnings=["Only {{len(df)}} orders."],
        ),
        answer(
            "@total[{{round(total, 2)}}] @id[{{top['id']}}] @month[{{top['day']:%B}}]",
            details="One order is {{top['total'] / total:.1%}} of it.",
        ),
    )
    assert result.answer == "@total[282394.39] @id[153476] @month[March]"
    assert result_in(golden.out)["details"] == "One order is 99.9% of it."
    assert summary(result).splitlines()[:2] == [result.answer, result.details]
    assert "| 153477 | 394.25 |" in prose_of(golden.out)
    _, model = ask(golden.out, "Any doubts?", reply("One."))
    assert "Warning: Only 2 orders." in model.prompt(0)


def test_each_bad_placeholder_is_mended_alone(golden):
    result = golden.run(
        plan(),
        write(COUNTED, text("It is {{mean}}."), MEAN, warnings=["{{gaps}} gaps.", "Few rows."]),
        write(
            text("It is {{mean_fare:.1f}}.", replaces="mean-1-2"),
            warnings=["{{df['fare'].isna().sum()}} gap."],
        ),
        answer("{{mean_fare:%B}}"),
        answer(),
    )
    asked = golden.model.prompt(2)
    assert all(part in asked for part in ("in mean-1-2: mean could", "{{gaps}} gaps", "Send only"))
    assert (result.answer, result.warnings) == ("The mean fare is 42.00.", ["Few rows.", "1 gap."])
    assert (sources(golden.out)[1:], (golden.out / "count").read_text()) == ([COUNTED, MEAN], "x")
    assert sources(golden.out, "markdown")[1:-1] == [
        *("## Answer\n\nThe mean fare is 42.00.", "## Mean", "It is 42.0.")
    ]
    assert journal_of(golden.out, "failed") == []


def test_neither_a_criterion_of_no_rows_nor_an_answer_before_its_cells_will_do(golden):
    fixed = "first = df[df['class'] == 'first']"
    result = golden.run(
        plan(planned("first", "(first['fare'] > 50).all()")),
        write("first = df[df['class'] == 'First']"),
        write({"kind": "code", "source": fixed, "replaces": "first-1-1"}),
        turn(write("count = len(first)"), answer("Written blind.")),
        answer("{{count}}"),
    )
    assert "only because what it tests is empty" in golden.model.prompt(2)
    assert (result.answer, result.warnings) == ("2", [])
