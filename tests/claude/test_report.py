from nbpilot_client.store.journal import read_ledger
from report.ledgers import Page
from support.claude import MEAN, Golden, answer, plan, planned, text, write


def test_what_claude_marks_goes_where_it_says(tmp_path):
    golden = Golden(tmp_path)
    golden.run(
        plan(planned(acceptance="mean_fare < df['fare'].max()  # The mean is below the top fare.")),
        write(
            text("A missing fare is left out.", part="data"),
            MEAN,
            "df[['name']]",
            "df.groupby('class')[['fare']].mean()",
            text("First class pays {{df['fare'].max():.0f}} at most.", part="answer", heads=True),
        ),
        answer(details="**How far to trust it**\n\n- Few rows.\n\n**What to do next**\n\n- Ask."),
    )
    page = Page(read_ledger(golden.out), golden.out)
    assert page.html == (golden.out / "report.html").read_text(encoding="utf-8")
    assert page.top == (
        "Fares Asked: What is the mean fare? Read as: Read as asked. The mean fare is 42.00. "
        "First class pays 80 at most. class fare first 76.0 third 8.0 "
        "What could make it wrong Few rows."
    )
    assert page.part("Findings") == "Findings What to do next Ask."
    assert "A missing fare is left out." in page.part("Data")
    assert "The mean is below the top fare." in page.part("Appendix")
