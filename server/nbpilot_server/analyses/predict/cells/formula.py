def exact_terms(table):
    """The columns whose plain sum or difference is the target, if there are such."""
    table = table.dropna()
    if TARGET not in table or len(table) < 3 * table.shape[1] + 10:
        return []
    terms = table.drop(columns=TARGET) - table.drop(columns=TARGET).mean()
    total = table[TARGET] - table[TARGET].mean()
    signs = np.linalg.lstsq(terms, total, rcond=None)[0].round().clip(-1, 1)
    is_exact = (total - terms @ signs).std() < 0.005 * total.std()
    return terms.columns[signs != 0].tolist() if is_exact else []


# On the log scale, products and ratios become sums.
# %% leaks
honest = strongest.index.drop(slot[leaks], errors="ignore")[:60]
# %% no_leaks
honest = strongest.index[:60]
# %%
amounts = sample[[TARGET, *honest]].select_dtypes("number").astype(float)
amounts = amounts.loc[:, amounts.notna().mean() > 0.9]
logs = np.log(amounts.loc[:, amounts.min() > 0])
formula = {"sum": exact_terms(amounts), "product": exact_terms(logs)}
terms = {f"exact {kind} of": ", ".join(found) or "no columns" for kind, found in formula.items()}
pd.Series(terms).to_frame(TARGET)
