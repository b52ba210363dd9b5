"""Makes the load code of a big main table, and of its parts, draw a sample."""

import textwrap
from typing import Any

import pandas as pd

from nbpilot_client.intake.chunks.generator import LOAD_WHOLE
from nbpilot_client.intake.chunks.spool import in_chunks
from nbpilot_client.intake.code import with_variable
from nbpilot_client.intake.profiling.describe import describe_sample, quartiles
from nbpilot_client.intake.profiling.roles import Described
from nbpilot_protocols.profile import FileProfile, Sample

_DRAW = """\
# A random sample, in the file's order. Each chunk has a seed of its own.
df = pd.concat(
    [
        chunk.sample(frac={share}, random_state=seed).sort_index()
        for seed, chunk in enumerate(df_chunks(), start={seed})
    ],
    ignore_index=True,
)"""
_SUMMARY = """\
def summarise(chunk):
    numbers = chunk.select_dtypes("number").astype("float64")
    figures = {{"min": numbers.min(), "max": numbers.max(), "sum": numbers.sum()}}
    return chunk.isna().sum().to_frame("missing").assign(rows=len(chunk), **figures)


# Exact figures, from every row.
by_column = pd.concat({summaries}).groupby(level=0, sort=False)
whole_table = by_column.agg({{"rows": "sum", "missing": "sum", "min": "min", "max": "max"}})
whole_table["sum"] = by_column["sum"].sum(min_count=1)
whole_table["mean"] = whole_table["sum"] / (whole_table["rows"] - whole_table["missing"])
whole_table"""


def with_samples(files: list[Described], seed: int) -> list[FileProfile]:
    """All rows of the main table get the same chance. A look-up or a test file must stay whole."""
    family = [file for file in files if file.profile.role in ("main", "part")]
    limits = [file.portions.sample_rows for file in family if file.portions]
    rows = sum(file.profile.rows for file in family)
    if not limits or rows <= min(limits):
        return [file.profile for file in files]
    share = float(f"{min(limits) / rows:.2g}")
    summary = _summary([file.profile for file in family])
    sampled = {file.profile.path: _sampled(file, share, seed, summary) for file in family}
    return [sampled.get(file.profile.path, file.profile) for file in files]


def _sampled(file: Described, share: float, seed: int, summary: str) -> FileProfile:
    profile, variable = file.profile, file.profile.variable
    draw = _DRAW.format(share=share, seed=seed % 2**31)  # Leaves room below numpy's limit.
    names: dict[str, Any] = {"pd": pd, "df_chunks": lambda: in_chunks(file.table)}
    exec(draw, names)
    sample = Sample(
        rows=len(names["df"]),
        seed=seed,
        columns=describe_sample(names["df"], profile.columns),
        chunks=f"{variable}_chunks()",
        chunks_code=_generator(file),
        summary_code=summary if profile.role == "main" else "",
    )
    warning = (
        f"`{variable}` holds a random sample of {sample.rows:,} of the {profile.rows:,} rows of "
        f"{profile.path} (seed {seed}), so figures computed from it are estimates, and its counts "
        f"and sums fall short. The profile's are exact; `{sample.chunks}` yields every row."
    )
    return profile.replace(
        sample=sample,
        quartiles=quartiles(names["df"]),
        load_code=f"{sample.chunks_code}\n\n\n{with_variable(draw, variable)}",
        warnings=[warning, *profile.warnings],
        about_df=[warning, *profile.about_df],
    )


def _generator(file: Described) -> str:
    code, variable = file.profile.load_code, file.profile.variable
    if file.portions:
        return code.removesuffix(with_variable(LOAD_WHOLE, variable)).rstrip()
    return f"def {variable}_chunks():\n" + textwrap.indent(f"{code}\nyield {variable}", "    ")


def _summary(family: list[FileProfile]) -> str:
    each = [f"map(summarise, {profile.variable}_chunks())" for profile in family]
    summaries = each[0] if len(each) == 1 else f"[{', '.join(f'*{one}' for one in each)}]"
    return _SUMMARY.format(summaries=summaries)
