CODES = [sign * nines for nines in (99, 99.9, 99.99, 999, 999.9, 999.99) for sign in (1, -1)]
CODES += [-1, -9, *(sign * (10**digits - 1) for digits in range(4, 11) for sign in (1, -1))]


def stands_apart(code, times, rest):
    """Whether a value that often means "missing" is no natural part of the `rest`."""
    low, high = rest.quantile([0.02, 0.98])
    width, lowest = high - low, rest.min()
    is_alone = rest.between(*sorted([code * 0.8, code * 1.2])).sum() < times
    if is_alone and code < 0 <= low and (rest < 0).sum() < times and rest.nunique() > 3:
        is_tail = lowest - code <= width / 10 and (rest <= lowest + width / 10).mean() < 0.025
        return not (is_tail and times <= (rest == lowest).sum() + 1)
    if code == -1 and rest.nunique() <= 3:  # a scale such as -1, 0, 1
        return False
    if code > 0 and rest.head(1000).map("{:g}".format).str.endswith("9").mean() > 0.4:  # prices
        return False
    is_piled = code > high and times >= 5 + 5 * rest.between(code * 0.9, code * 1.1).sum()
    return is_piled or (is_alone and not low - width <= code <= high + width)


def is_code(x):
    candidates = x.isin(CODES) & (x != x.groupby(groups).transform("median"))
    rest, counts = x[~candidates].dropna(), x[candidates].value_counts()
    codes = [
        code for code, times in counts.items() if len(rest) and stands_apart(code, times, rest)
    ]
    return candidates & x.isin(codes)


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
