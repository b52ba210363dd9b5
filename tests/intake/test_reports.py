"""Totals are left out and labels are filled in; rows of data stay, whatever they look like."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from intake.reading import Save, read, run, values, warns
from nbpilot_client.intake import IntakeError, profile_file, size
from nbpilot_protocols.profile import ReadAs

GROUPS = {"North": [11, 23, 37], "South": [41, 19, 58, 7], "West": [64, 29]}
PLAIN = pd.DataFrame(
    [(name, f"p{at}", sale) for name, sales in GROUPS.items() for at, sale in enumerate(sales)],
    columns=["region", "product", "sales"],
)


def report(below="", above="", row="{name},p{at},{sale}", end="", start="", groups=GROUPS) -> str:
    lines = ["region,product,sales", start]
    for name, sales in groups.items():
        facts = {"name": name, "sum": sum(sales), "mean": round(sum(sales) / len(sales), 1)}
        lines.append(above.format(**facts))
        for at, sale in enumerate(sales):
            lines.append(row.format(name=name, once="" if at else name, at=at, sale=sale))
        lines.append(below.format(**facts))
    return "".join(f"{line}\n" for line in [*lines, end] if line)


ONCE = "{once},p{at},{sale}"
UNDER = ",p{at},{sale}"
REPORTS = {
    "named": report("{name} Total,,{sum}", end="Grand Total,,289"),
    "named first": report("Total for {name}:,,{sum}"),
    "as a product": report("{name},Total,{sum}", end="Total,Total,289"),
    "unlabelled": report(",,{sum}", end=",,289"),
    "only the group": report("{name},,{sum}"),
    "german": report("{name} Ergebnis,,{sum}", end="Gesamtergebnis,,289"),
    "chinese": report("{name}小计,,{sum}", end="总计,,289"),
    "a word that is not known": report("Samtals,,{sum}", end="Alls,,289"),
    "above": report(above="{name},,{sum}"),
    "above, grand total below": report(above="{name},All,{sum}", end="Total,,289"),
    "below, grand total above": report("Subtotal,,{sum}", start="All regions,,289"),
    "sums and averages": report("{name} Total,,{sum}\n{name} Average,,{mean}"),
    "averages": report("{name} Average,,{mean}"),
    "spaced": report("{name} Total,,{sum}\n,,", end="Total,,289\n\nSource: our books"),
    "grand total alone": report(end="Total,all,289"),
    "grand total first": report(start="Total,,289"),
    "written once": report(row=ONCE),
    "written once, with totals": report("{name} Total,,{sum}", row=ONCE, end="Total,,289"),
    "written once, unlabelled": report(",,{sum}", row=ONCE),
    "outline": report(above="{name},,{sum}", row=UNDER, end="Grand Total,,289"),
    "headings": report(above="{name},,", row=UNDER),
    "headings and totals": report(",Total,{sum}", above="{name},,", row=UNDER),
}


@pytest.mark.parametrize("form", REPORTS)
def test_a_report_gives_the_plain_table(save: Save, form: str) -> None:
    table, profile = read(save(REPORTS[form]))
    assert_frame_equal(table, PLAIN)
    assert warns(profile.warnings, "--layout plain")


@pytest.mark.parametrize(
    ("text", "column", "kept"),
    [
        pytest.param(
            "area,town,shop,n\nN,A,x,12\n,,y,31\n,A Total,,43\n,B,x,7\n,B Total,,7\nN Total,,,50\n"
            "S,A,x,22\n,,y,9\n,,z,4\n,A Total,,35\nS Total,,,35\nGrand Total,,,85\n",
            "town",
            ["A", "A", "B", "A", "A", "A"],
            id="nested",
        ),
        pytest.param(
            "g,k,n\nA,x,12\nA,y,31\n,,43\nB,x,7\nB,y,8\n,,15\n,,58\nC,x,21\nC,y,5\n,,26\n"
            "D,x,3\nD,y,9\n,,12\n,,38\n,,96\n",
            "n",
            [12, 31, 7, 8, 21, 5, 3, 9],
            id="nested and unlabelled",
        ),
        pytest.param(
            "Row Labels,Sum of n\nNorth,710\np0,113\np1,597\nSouth,1252\np0,414\np1,191\np2,647\n"
            "West,93\np1,93\nGrand Total,2055\n",
            "Sum of n",
            [113, 597, 414, 191, 647, 93],
            id="compact pivot",
        ),
        pytest.param(
            "g,k,n\nA,x,10.4\nA,y,10.4\nA,z,10.4\nA,,31.3\nB,x,7.3\nB,y,8.3\nB,,15.5\n",
            "n",
            [10.4, 10.4, 10.4, 7.3, 8.3],
            id="rounded",
        ),
        pytest.param(
            "g,k,price,Q1,Q2,Total\nA,x,2.5,11,4,15\nA,y,3.5,20,7,27\nA,,3.0,31,11,42\n"
            "B,x,1.5,8,9,17\nB,y,2.0,6,3,9\nB,,1.75,14,12,26\n",
            "Total",
            [15, 27, 17, 9],
            id="a column of averages and one of totals",
        ),
        pytest.param(
            "Jahr;Ort;Betrag\n2023;A;1.200,50 €\n;B;(200,25 €)\nSumme 2023;;1.000,25 €\n"
            "2024;A;5,00 €\n;B;7,00 €\nSumme 2024;;12,00 €\n",
            "Jahr",
            [2023, 2023, 2024, 2024],
            id="years and money",
        ),
        pytest.param(
            "sex,town,n\nTotal,A,131\nTotal,B,77\nMale,A,60\nMale,B,41\nFemale,A,71\nFemale,B,36\n",
            "n",
            [60, 41, 71, 36],
            id="margins",
        ),
        pytest.param(
            "item,qty,price,amount\nPen,2,1.5,3.0\nInk,1,4.25,4.25\n,,Total,7.25\n",
            "price",
            [1.5, 4.25],
            id="invoice",
        ),
        pytest.param(
            "item,n\nFruit,\nApple,12\nPear,9\nTotal Fruit,21\n"
            "Roots,\nBeet,4\nYam,7\nTotal Roots,11\n",
            "n",
            [12, 9, 4, 7],
            id="sections",
        ),
        pytest.param(
            "g,k,n\nEU,x,1\n,y,2\nNA,x,3\n,y,4\nN/A,x,5\n,y,6\n",
            "g",
            ["EU", "EU", "NA", "NA", None, None],
            id="labels like gaps",
        ),
    ],
)
def test_other_reports(save: Save, text: str, column: str, kept: list[object]) -> None:
    assert values(read(save(text))[0][column]) == kept


@pytest.mark.parametrize(
    "text",
    [
        "firm,n\nShell,386\nBP,241\nTotal,263\n",
        "firm,n\nTotal,263\nShell,386\nBP,241\nEni,132\n",
        "year,firm,n\n2023,BP,21\n2023,Eni,9\n2023,Total,44\n2024,BP,25\n2024,Eni,8\n2024,Total,41\n",
        "angle,car\n" + "".join(f"{n // 3}.3,{n % 3 + 1}\n" for n in range(27)),
        "email,n\n" + "".join(f"u{n * 7 % 61}" * (n % 5 < 2) + ",5\n" for n in range(60)),
        "film,n\nUp,10\nHer,20\nTotal Recall,30\nJaws,5\n",
        "name,n\nA,10\nB,20\nC,30\nD,60\n",
        "name,n\nA,1\nB,2\nC,3\nD,4\nE,5\nF,9\n",
        "name,n\nA,1\nB,1\nC,2\nD,3\nE,5\nF,8\nG,13\n",
        "g,k,n\nA,x,10\nA,y,20\nA,,30\nB,x,4\nB,y,9\n",
        "g,k,n\nA,x,5\n,y,7\nB,x,3\nA,y,8\n,x,2\nB,y,6\nB,z,1\n",
        "g,k,n\nA,x,5\nB,y,7\nC,x,3\nD,y,8\n" + "".join(f",z,{n % 7}\n" for n in range(40)),
        "test,n\nBilirubin,3\nBilirubin total,9\nProtein total,70\nSodium,140\n",
        "surgery,days\nSubtotal,9\nTotal,14\nSubtotal,11\nTotal,8\nSubtotal,12\n",
        "name,n,remark\nA,1,late\nB,2,\nC,4,\nD,8,torn\nE,5,\n",
        "name,team,score\nAda,x,1\nBo,y,2\nCy,x,5\nDi,,absent\n",
    ],
)
def test_rows_of_data_stay_as_they_are(save: Save, text: str) -> None:
    table, _ = read(file := save(text))
    assert table.iloc[:, :2].equals(pd.read_csv(file).iloc[:, :2])


@pytest.mark.parametrize(
    ("text", "cause", "rows"),
    [
        (report("{name} Total,,1{sum}") + "East,p0,3\n", r"row 5 \('North Total 171'\)", 10),
        ("place,n\nA,10317\nB,20411\nC,7093\nWorld,37821\n", "World", 3),
        ("firm,n\nA,100\nB,80\nC,60\nTotal,900\n", "Total", 3),
        ("g,n\nA,1\n,2\nB,5\nC,3\n,9\nD,4\nE,8\n,6\n", "blanks in column 'g'", 8),
    ],
)
def test_a_true_doubt_stops_until_the_user_settles_it(
    save: Save, text: str, cause: str, rows: int
) -> None:
    with pytest.raises(IntakeError, match=rf"not clear.*{cause}.*--layout report.*--layout plain"):
        profile_file(file := save(text))
    assert_frame_equal(run(profile_file(file, ReadAs(layout="plain"))), pd.read_csv(file))
    settled = run(profile_file(file, ReadAs(layout="report")))
    assert (len(settled), settled.isna().sum().sum()) == (rows, 0)


def test_a_stale_subtotal_is_left_out_and_named(save: Save) -> None:
    table, profile = read(save(REPORTS["named"].replace("125", "140")))
    assert_frame_equal(table, PLAIN)
    assert warns(profile.warnings, "Not the sum", "South Total 140")


def test_a_row_called_total_that_stays_is_named(save: Save) -> None:
    _, profile = read(save("firm,n\nShell,386\nTotal,263\nBP,241\n"))
    assert warns(profile.warnings, "Kept as data", "row 3", "--layout report")


def many(groups: int, rows: int) -> dict[str, list[int]]:
    return {f"G{g}": [(g * 37 + n * n) % 89 + 1 for n in range(rows)] for g in range(groups)}


@pytest.mark.parametrize("below", ["{name} Total,,{sum}", "{name},Total,{sum}"])
def test_many_subtotals_do_not_lengthen_the_code(save: Save, below: str) -> None:
    table, profile = read(save(report(below, row=ONCE, groups=many(80, 3))))
    assert (len(table), table["region"].nunique(), table["sales"].dtype) == (240, 80, "int64")
    assert len(profile.load_code) < 450


@pytest.mark.parametrize("is_big", [False, True])
@pytest.mark.parametrize(
    ("habits", "groups"),
    [
        ({"below": "{name} Total,,{sum}"}, many(800, 4)),
        ({"below": "Total,,{sum}"}, many(3, 1200)),
        ({"below": ",,{sum}"}, many(3, 1200)),
        ({"above": "{name},{name},{sum}"}, many(3, 1200)),
        ({"row": ONCE}, many(3, 1200)),
    ],
)
def test_long_reports(save: Save, monkeypatch, habits: dict, groups: dict, is_big: bool) -> None:
    if is_big:
        monkeypatch.setattr(size, "SAMPLE_ROWS", (500, 500))
    table, _ = read(save(report(**habits, groups=groups)))
    totals = table.groupby("region")["sales"].sum().to_dict()
    assert totals == {name: sum(sales) for name, sales in groups.items()}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("region,2023,,2024,\n,Q1,Q2,Q1,Q2", ["2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"]),
        (",Sales,,Cost,\nregion,2023,2024,2023,2024", ["Sales 2023", "Sales 2024", "Cost 2023"]),
        ("region,Sales,,Cost,\n,2023,2024,2023,2024", ["Sales 2023", "Sales 2024", "Cost 2023"]),
        ("Report\n\n,H1,,H2,\nregion,Jan,Feb,Jul,Aug", ["H1 Jan", "H1 Feb", "H2 Jul", "H2 Aug"]),
        (",a,a,b,b\n,x,y,x,y\nregion,,,,", ["a x", "a y", "b x", "b y"]),
        ("Where,,How much,,\nregion,a,b,c,d", ["a", "b", "c", "d"]),
        ("Sales report,,,,\nregion,a,b,c,d", ["a", "b", "c", "d"]),
    ],
)
def test_a_header_of_several_rows_gives_one_name_each(save: Save, header: str, names: list) -> None:
    table, _ = read(save(f"{header}\nNorth,1,2,3,4\nSouth,5,6,7,9\n"))
    assert list(table)[: len(names) + 1] == ["region", *names]
    assert table.iloc[:, 4].tolist() == [4, 9]


@pytest.mark.parametrize(
    "notes",
    [
        "Notes,,\nCounts are from,March,\n,see the,appendix",
        "Some,,\n,also like to write here,\nat the,bottom,\n,,too!",
        "Anmerkungen:\nStand,2024-03-01",
        "\nPrepared by,Finance",
        "Total,,7\n* provisional",
    ],
)
def test_notes_are_not_rows(save: Save, notes: str) -> None:
    table, profile = read(save(f"branch,open,staff\nA,true,1\nB,false,2\nC,true,4\n{notes}\n"))
    assert table.to_dict("list") == {
        "branch": ["A", "B", "C"],
        "open": [True, False, True],
        "staff": [1, 2, 4],
    }
    assert warns(profile.warnings, "footer")
