# For each look-up: its key, the columns that match it, and new names for its own.
JOINS = slot[joins]


def joined(tables):
    """Also gives, for each look-up, which rows have no match in it."""
    table, unmatched = tables[slot[main]], {}
    for name, (key, on, renamed) in JOINS.items():
        lookup = tables[name][TABLES[name]].dropna(subset=key)
        if lookup.duplicated(key).any():
            raise ValueError(f"In {name!r}, {key} repeats, so a row could have several matches.")
        known = pd.MultiIndex.from_frame(lookup[key])
        unmatched[name] = ~pd.MultiIndex.from_frame(table[on]).isin(known)
        lookup = lookup.set_index(key).rename(columns=renamed)
        table = table.drop(columns=lookup.columns, errors="ignore").join(lookup, on=on)
    return table, unmatched


UNMATCHED = {name: lacks.mean() for name, lacks in joined(training)[1].items()}


def gathered(*given, **named):
    """The joined table, and the doubts about it."""
    if len(given) == 1 and not named and set(FEATURES) <= set(given[0]):
        table, unmatched = given[0], {}  # it is joined already
    else:
        table, unmatched = joined(named_tables(given, named))
    found, is_whole = [], np.ones(len(table), bool)
    for name, lacks in unmatched.items():
        was, is_whole = UNMATCHED[name], is_whole & ~lacks
        is_common = lacks.mean() > min(2 * was, was + 0.1)
        if is_common and binom.sf(lacks.sum() - 1, len(lacks), was) < 1e-6:
            found.append(
                f"Column {', '.join(map(repr, JOINS[name][1]))}: {lacks.mean():.1%} "
                f"({was:.1%} in training) have no match in {name!r}, and so lack its columns."
            )
    return table, [*found, *doubts(slot[judged], USUAL)]
