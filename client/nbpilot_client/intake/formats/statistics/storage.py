"""Undoes how each program stores dates and numbers, so that the table is as a CSV would give it."""

import re

import pandas as pd

from nbpilot_client.intake.code import Conversion, Script
from nbpilot_client.intake.errors import listed
from nbpilot_client.intake.formats.statistics.codebook import Codebook


def _counted(before_1970: int, milliseconds: int) -> Conversion:
    """`pd.to_datetime` would lose dates past 2262, and all that are counted from 1582."""
    return Conversion(
        f".sub({before_1970:_}).mul({milliseconds:_}).round()"
        '.astype("datetime64[ms]").dt.as_unit("us")'
    )


_SPSS_DATES = r"[AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR"
_SAS_MOMENTS = r"DATETIME|(DATE|MDY)AMPM|DT[A-Z]+|NLDATM\w*|(E|B|IS)8601(D[NTXZ]|LX)|EURDFDT"
_SAS_DAYS = (
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN"
    r"|NLDATE\w*|(E|B|IS)8601DA|EURDF(DD|DE|MY|WDX|WKX)|YEAR|QTRR?|MON(TH|NAME)|DOWNAME|DAY"
    r"|WEEK(DAY|[UVW])"
)
_TIMES = r"[DM]?TIME|HHMM|MMSS|HOUR|TOD|TIMEAMPM|(E|B|IS)8601TM"
_SAS_NUMBERS = r"\$?|\$?F|\$CHAR|\$UPCASE|[DEZ]|BESTD?|(COMMA|DOLLAR|EURO|NUM)X?|PERCENTN?|PVALUE"
_DATES = {
    "SPSS": [(_SPSS_DATES, "seconds from 14 October 1582", _counted(12_219_379_200, 1000))],
    "SAS": [
        (_SAS_MOMENTS, "seconds from 1960", _counted(315_619_200, 1000)),
        (_SAS_DAYS, "days from 1960", _counted(3653, 86_400_000)),
    ],
    # pandas has converted the others.
    "Stata": [("%tC.*", "milliseconds from 1960", _counted(315_619_200_000, 1))],
}
# The shortest decimal that gives the float is what was typed: 1.1, not 1.100000023841858.
_AS_TYPED = Conversion('.astype(str).astype("float64")')


def is_built_into_sas(name: str) -> bool:
    return bool(re.fullmatch("|".join([_SAS_MOMENTS, _SAS_DAYS, _TIMES, _SAS_NUMBERS]), name))


def restore_dates(script: Script, codebook: Codebook) -> list[str]:
    """Gives warnings."""

    def shown_as(pattern: str) -> list[str]:
        formats = codebook.formats.items()
        return [name for name, shown in formats if re.fullmatch(rf"({pattern})[\d.]*", shown)]

    warnings = []
    if leaping := shown_as("%tC.*"):
        script.convert(dict.fromkeys(leaping, Conversion('.fillna("nan").astype("float64")')))
        warnings.append(f"Leap seconds put {listed(leaping, 20)} up to 27 seconds late.")
    for pattern, unit, conversion in _DATES[codebook.program]:
        if dates := [name for name in shown_as(pattern) if script.table[name].dtype.kind == "f"]:
            script.run(f"# {codebook.program} counts {unit}, and pandas from 1970.")
            script.convert(dict.fromkeys(dates, conversion))
    script.convert(
        dict.fromkeys(shown_as("%ty.*"), Conversion('.astype("datetime64[us]").dt.year'))
    )
    if times := shown_as(_TIMES):
        warnings.append(f"Times of day and durations are in seconds: {listed(times, 20)}.")
    return warnings


def restore_plain_types(script: Script, codebook: Codebook) -> None:
    conversions = {}
    for name, column in script.table.items():
        if column.dtype.kind == "O" and codebook.recoding and column.count():
            conversions[str(name)] = Conversion(codebook.recoding)
        elif column.dtype.kind == "f" and _is_whole(column):
            if not column.hasnans:
                conversions[str(name)] = Conversion('.astype("int64")')
        elif column.dtype == "float32":
            conversions[str(name)] = _AS_TYPED
    script.convert(conversions)


def _is_whole(column: pd.Series) -> bool:
    values = column.dropna()
    return bool(((values % 1 == 0) & (values.abs() <= 2**53)).all())
