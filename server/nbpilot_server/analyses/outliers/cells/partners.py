ranks = (deviations.rank() - 0.5) / deviations.count()
normal = ranks.apply(norm.ppf)  # on this scale, no skew or long tail can bend a correlation
few = normal.sample(min(len(normal), 3000), random_state=SEED)
together = pd.concat([few, few**2], axis=1).corr(min_periods=20).fillna(0).to_numpy()


def partners_of(place):
    """Up to four columns, each of which explains much of what those before it left."""
    width, found, taken = normal.shape[1], [], []
    needed = max(0.1, (10 + 2 * np.log(width)) / max(few.iloc[:, place].count(), 1))
    shared, left = together[place], together.diagonal()  # with the column, and of each candidate
    while len(found) < 4 and len(taken) < 8 and left[place] > 1e-4:
        gains = shared**2 / left.clip(0.01) / left[place]
        gains[[place, place + width]] = 0
        if gains[best := gains.argmax()] < needed:
            break
        new = together[best] - sum(each * each[best] for each in taken)
        taken.append(new := new / np.sqrt(max(new[best], 0.01)))
        shared, left = shared - new * new[place], left - new**2
        found = list(dict.fromkeys([*found, normal.columns[best % width]]))
    return found


partners = {name: found for i, name in enumerate(normal) if (found := partners_of(i))}
dense = deviations.columns[deviations.count() > 0.8 * len(deviations)]
related = {"partnered": len(partners), "dense": len(dense), "full": len(deviations[dense].dropna())}
