def terms_of_target(table):
    terms = table.loc[:, table.notna().mean() > 0.9].dropna()
    if TARGET not in terms or len(terms) < 3 * terms.shape[1] + 10:
        return []
    terms = terms - terms.mean()
    total = terms.pop(TARGET)
    signs = np.linalg.lstsq(terms, total, rcond=None)[0].round().clip(-1, 1)
    is_exact = (total - terms @ signs).std() < 0.005 * total.std()
    return terms.columns[signs != 0].tolist() if is_exact else []


# %% leaks
honest = strongest.drop(slot[leaks], errors="ignore")
# %%
amounts = slot[on][[TARGET, *slot[honest].index[:60]]].select_dtypes("number").astype(float)
logs = np.log(amounts.loc[:, amounts.min() > 0])  # here products and ratios become sums
formula = {"sum": terms_of_target(amounts), "product": terms_of_target(logs)}
