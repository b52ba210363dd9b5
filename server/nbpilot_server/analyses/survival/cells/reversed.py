others = pd.get_dummies(slot[stratum].astype("string"), drop_first=True, dtype=float)
within, spread = newton(Z.join(others.set_axis(range(others.shape[1]), axis=1)))
held = hazard_ratios(within[Z.columns], spread.loc[Z.columns, Z.columns])
both = {"as it is": ratios, "held equal": held}
reversal = pd.DataFrame(
    {name: table.loc[slot[column], ["hazard ratio", "p"]] for name, table in both.items()}
).T
