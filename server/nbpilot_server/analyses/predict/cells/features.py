# % if numbers
NUMBERS = slot[numbers]
# % endif
# % if categories
CATEGORIES = slot[categories]
# % endif
# % if dates
DATES = slot[dates]
# % endif
# % if texts
TEXTS = slot[texts]
# % endif
FEATURES = slot[all_features]
# % if is_filled
FILL = {
    name: column.quantile(0.5, "nearest") if column.dtype.kind in "iufM" else column.mode()[0]
    for name, column in train[FEATURES].items()
}
# % endif


def prepare(table):
    """Gives each column its type, in the same way for any rows."""
    # % if is_filled
    table = table[FEATURES].astype(object).fillna(FILL)
    # % endif
    columns = {}
    # % if numbers
    for name in NUMBERS:
        number = pd.to_numeric(table[name], errors="coerce").astype(float)
        columns[name] = number.where(np.isfinite(number))
    # % endif
    # % if categories
    for name in CATEGORIES:
        # % if has_numeric_codes
        code = table[name].astype("str").str.removesuffix(".0")  # a gap turns 7 into 7.0
        columns[name] = code.fillna("(missing)")
        # % else
        columns[name] = table[name].astype("str").fillna("(missing)")
        # % endif
    # % endif
    # % if dates
    for name in DATES:
        date = pd.to_datetime(table[name], errors="coerce", utc=True).dt
        columns[f"{name} (year)"] = date.year + (date.day_of_year - 1) / 366
        for part in slot[date_parts]:
            columns[f"{name} ({part})"] = getattr(date, part).astype(float)
    # % endif
    # % if texts
    for name in TEXTS:
        columns[name] = table[name].astype("str").fillna("").str[:2000]
    # % endif
    return pd.DataFrame(columns)


# % if is_regression
def answers(table):
    return table[TARGET].to_numpy(float)


# % else
CLASSES = pd.Index(sorted(class_counts.index))
# % if is_binary
POSITIVE = CLASSES.get_loc(slot[positive_class])
# % endif


def answers(table):
    return CLASSES.get_indexer(table[TARGET])


# % endif


X, y = prepare(train), answers(train)
X.shape
