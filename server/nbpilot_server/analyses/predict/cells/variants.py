fit, check = folds[-1]
base = train.iloc[fit].sample(min(len(fit), slot[rows]), random_state=SEED)
judged = train.iloc[check].sample(min(len(check), slot[judged]), random_state=SEED)
judged = judged[[*FEATURES, TARGET]]
leaders = importance.head(slot[leaders]).index

variants = {"as analysed": base}
for i in slot[resamples]:
    variants[f"resample {i}"] = base.sample(frac=1, replace=True, random_state=SEED + i)
# %% regression
ends = base[TARGET].quantile([0.01, 0.99])
variants["extreme targets dropped"] = base[base[TARGET].between(*ends)]
# %% numbers
amounts = base[NUMBERS].astype(float)
capped = amounts.clip(amounts.quantile(0.02), amounts.quantile(0.98), axis=1)
variants["extreme inputs capped"] = base.drop(columns=NUMBERS).join(capped)
# %% gaps
gaps_in_row = base[FEATURES].isna().sum(axis=1)
variants["gappiest rows dropped"] = base[gaps_in_row <= gaps_in_row.quantile(0.75)]
modes = base[FEATURES].mode().iloc[0].dropna().items()
completed = {name: base[name].mask(base[name].isna(), mode) for name, mode in modes}
variants["gaps filled with the mode"] = base.drop(columns=list(completed)).join(
    pd.DataFrame(completed)
)
