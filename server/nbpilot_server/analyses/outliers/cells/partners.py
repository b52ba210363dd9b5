ranks = (deviations.rank() - 0.5) / deviations.count()
normal = ranks.apply(norm.ppf)  # on this scale, no skew or long tail can bend a correlation
few = normal.sample(min(len(normal), 3000), random_state=SEED)
together = pd.concat([few, few**2], axis=1).corr(min_periods=20).fillna(0).to_numpy()


def partners_of(place):
    """Up to four columns, each of which explains much of what those before it left."""
    width, left, found = normal.shape[1], together.copy(), []
    if not left[place, place]:
        return []
    needed = max(0.1, (10 + 2 * np.log(width)) / few.iloc[:, place].count())
    left[[place + width]] = left[:, [place + width]] = 0
    column, basis = left[place], []
    unexplained = left.diagonal().copy()
    while len(found) < 4 and column[place] > 1e-4:
        gains = column**2 / unexplained.clip(0.01) / column[place]
        gains[place] = 0
        best = gains.argmax()
        if gains[best] < needed or len(basis) == 8:
            break
        new = left[best] - sum(each * each[best] for each in basis)
        basis.append(new := new / np.sqrt(max(new[best], 0.01)))
        column, unexplained = column - new * new[place], unexplained - new**2
        found = list(dict.fromkeys([*found, normal.columns[best % width]]))
    return found


partners = {name: found for i, name in enumerate(normal) if (found := partners_of(i))}
dense = deviations.columns[deviations.count() > 0.8 * len(deviations)]
related = {"partnered": len(partners), "dense": len(dense), "full": len(deviations[dense].dropna())}
pd.Series(partners, name="partners", dtype=object).head(30).to_frame()
