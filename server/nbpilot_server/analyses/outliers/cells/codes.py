CODES = [sign * nines for nines in (99, 99.9, 99.99, 999, 999.9, 999.99) for sign in (1, -1)]
CODES += [-1, -9, *(sign * (10**digits - 1) for digits in range(4, 11) for sign in (1, -1))]


def is_code(x):
    """Marks the values that often stand for "missing", where they stand apart from the rest."""
    candidates = x.isin(CODES) & (x != x.groupby(groups).transform("median"))
    rest = x[~candidates].dropna()
    low, high = rest.quantile([0.02, 0.98])
    found = []
    for code, times in x[candidates].value_counts().items():
        is_far = not low - (high - low) <= code <= high + (high - low)
        is_alone = rest.between(*sorted([code * 0.8, code * 1.2])).sum() < times
        # A count that tapers off towards zero may well reach -1.
        tapers = code == -1 and times <= (rest == 0).sum() < (rest == 1).sum() < 0.05 * len(rest)
        only_negative = code < 0 <= low and (rest < 0).sum() < times and not tapers
        is_heaped = code > high and times >= 5 + 5 * rest.between(code * 0.9, code * 1.1).sum()
        if rest.nunique() > 3 and ((is_alone and (is_far or only_negative)) or is_heaped):
            found.append(code)
    return candidates & x.isin(found)


coded = values.apply(is_code)
findings = []
for name in values.columns[coded.any()]:
    rest = values[name][~coded[name]].dropna()
    deviation = (values[name] - rest.median()) / max((rest - rest.median()).abs().mean(), 1e-12)
    score = surprise(deviation[coded[name]], deviation[rest.index]).clip(CUT + 0.01)
    usual = {"expected": rest.median(), "low": rest.min(), "high": rest.max()}
    found = pd.DataFrame({"column": name, "score": score, "value": values[name][score.index]})
    findings.append(found.assign(**usual, kind="code"))
print(f"Values that look like codes for missing: {coded.sum().sum():,}")
