others = pd.get_dummies(slot[stratum].astype(str), drop_first=True, dtype=float)
within, spread = newton(Z.join(others.set_axis(range(others.shape[1]), axis=1)))
held = hazard_ratios(within[Z.columns], spread.loc[Z.columns, Z.columns])
reversal = pd.DataFrame({"as it is": ratios["hazard ratio"], "held equal": held["hazard ratio"]})
reversal
