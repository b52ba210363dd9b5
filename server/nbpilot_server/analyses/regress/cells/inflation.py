def inflation(own, correlations):
    """The variance inflation factor. For a category it is the generalised one, per level."""
    inverse = pd.DataFrame(np.linalg.inv(correlations), correlations.index, correlations.index)
    return np.linalg.det(correlations.loc[own, own] @ inverse.loc[own, own]) ** (1 / len(own))


columns_of = slot[columns]
correlations = X[[name for own in columns_of.values() for name in own]].corr()
vif = pd.Series({term: inflation(own, correlations) for term, own in columns_of.items()})
