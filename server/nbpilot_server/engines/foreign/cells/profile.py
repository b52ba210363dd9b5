import csv
import io
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

sys.last_value = None  # The kernel keeps its last error here.


def typed(cells, point="."):
    """As numbers or dates, if all the values are."""
    text = cells.dropna().astype(str).str.strip().loc[lambda text: text != ""]
    known = text[~text.str.fullmatch("(?i)#?n/?a|nan|null|[.?-]")]
    bare, mark = known.str.replace("[$€£% ]", "", regex=True), ",.".replace(point, "")
    if bare.str.fullmatch(rf"-?(0|[1-9]\d*([{mark}]\d\d\d)*)?([{point}]\d+)?(e-?\d+)?").all():
        return pd.to_numeric(bare.str.replace(mark, "").str.replace(point, "."))
    if known.str.match(r"\d+[-/.]\d").all():
        local = known.str.replace(r"Z$|[-+]\d\d:\d\d$", "", regex=True)
        hour = ["", " %H:%M", " %H:%M:%S"][min(local.iloc[0].count(":"), 2)]
        forms = ["ISO8601", *(day + hour for day in ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y"))]
        tries = (pd.to_datetime(local, format=form, errors="coerce") for form in forms)
        if fits := [dates for dates in tries if not dates.hasnans]:
            return min(fits, key=lambda dates: dates.dt.day.nunique())
    return text if text.str.fullmatch("[A-Z]{2,5}").all() else known


def tidy(table, point="."):
    if str(table.iloc[-1].dropna().iloc[0]).lower() in ("total", "grand total"):
        table = table[:-1]
    return pd.DataFrame({str(name).strip(): typed(table[name], point) for name in table})


# %% text
def read(path):
    raw = Path(path).read_bytes()
    try:
        text = raw.decode("utf-16" if raw[:1] == b"\xff" else "utf-8-sig")
    except UnicodeError:
        text = raw.decode(slot[encoding])
    sep = max(",;\t|", key=text.partition("\n")[0].count)
    table = pd.read_csv(io.StringIO(text), sep=sep, dtype=str, na_filter=False, index_col=False)
    return tidy(table, "," if sep == ";" and re.search(r"\d,\d", text) else ".")


# %% one
df = slot[table]
# %% several
tables = slot[tables]
largest = max(tables.values(), key=lambda table: table.size)
df = pd.concat([t for t in tables.values() if set(t) == set(largest)], ignore_index=True)
# %%

# The server never opens the data. It plans from this profile, which has to be short.
asked, brief, full, told = slot[asked], {}, {}, {}
for name, column in df.items():
    counts, kind = column.value_counts(), column.dtype.kind
    kind = "i" if kind == "f" and (counts.index % 1 == 0).all() else kind
    ends = ["", ""] if kind == "O" else [column.min(), column.max()]
    said = [v for v in counts.index[:2000] if kind == "O" and str(v).lower() in asked]
    is_named = any(word[:4] in name.lower() for word in asked.split() if word[3:])
    is_named |= name.lower() in asked or any(label[2:] for label in said)
    for lines, most in (brief, 12 * is_named), (full, 50 if is_named or kind == "O" else 12):
        shown = counts.index if len(counts) <= most else [*said[:9], *counts.index[: most // 16]]
        pairs = [each for value in dict.fromkeys(shown) for each in (value, counts.loc[value])]
        lines[not is_named, name] = [name, kind, column.isna().sum(), len(counts), *ends, *pairs]
for lines in brief, full:
    for key in sorted(lines, key=lambda key: (key[0], len(lines[key]))):
        more = {**told, key[1]: list(map(str, lines[key]))}
        told = more if len(json.dumps([*map(",".join, more.values())])) < slot[room] else told
print(f"Profile of {df.shape}, DuckDB {bool(find_spec('duckdb'))}")
print("name,kind,missing,distinct,min,max,value,count,...")
csv.writer(sys.stdout, lineterminator="\n").writerows(told[name] for name in df if name in told)
