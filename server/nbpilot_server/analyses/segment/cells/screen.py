from scipy import stats


def valley(values, low, high, parts):
    """The deepest dip in a histogram, in standard errors beyond a dip of a quarter."""
    values, half = np.sort(values), abs(high - low) / parts / 2
    places = np.linspace(low, high, 4 * parts + 1)
    counts = np.searchsorted(values, places + half) - np.searchsorted(values, places - half)
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return np.max(np.sqrt(2 * peaks + 0.75) - np.sqrt(2 * counts * 4 / 3 + 0.75), initial=0)


def own_valley(values):
    spans = np.quantile(values, [[0.002, 0.998], [0.05, 0.95]])
    return max(valley(values, *span, parts) for span in spans for parts in (4, 8, 16))


# A link is a correlation in standard errors. Distances from the middle show those that bend.
distances = points[NUMBERS].abs().rename(columns={"": "distance"}, level=1)
signs = pd.concat([points, distances], axis=1).clip(-4, 4)
# %% restated
signs = signs.drop(columns=slot[restated], level=0, errors="ignore")
# %%
owners = signs.columns.get_level_values(0).to_numpy()
links = signs.corr().abs().where(owners[:, None] != owners).fillna(0) * np.sqrt(len(points))
screen = links.max().groupby(owners, sort=False).max().to_frame("link")
screen["valley"] = pd.Series({name: own_valley(points[name, ""]) for name in NUMBERS}, dtype=float)
by_chance = stats.norm.isf(0.001 / len(owners))
evidence = np.fmax(screen["link"] / by_chance, screen["valley"] / 3).nlargest(slot[most])
telling = [name for name in screen.index if evidence.get(name, 0) > 1]
