own = X[slot[columns]]
others = pd.get_dummies(slot[stratum].astype(str), prefix="within", drop_first=True, dtype=float)
reversal = {
    name: hazard_ratios(Cox(terms, followed["time"], followed["event"])).loc[slot[column]]
    for name, terms in {"in all rows": own, "held equal": own.join(others)}.items()
}
reversal = pd.DataFrame(reversal).T
reversal
