from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

# %% named
FEATURES = slot[features]
# %% others
FEATURES = [name for name in train.drop(columns=slot[left_out]) if train[name].nunique() > 1]
# %%


def prepare(table):
    """Dates become days, and labels text."""
    X = table[FEATURES].copy()
    for name in X:
        if X[name].dtype.kind == "M":
            X[name] = (X[name] - pd.Timestamp("2000")).dt.days
        elif X[name].dtype.kind == "O":
            X[name] = X[name].map(str).astype(object)
    return X


def explained_by(values):
    """How much of the target one column tells, in rows that its tree did not learn from."""
    codes = values.factorize()[0] if values.dtype.kind == "O" else values.fillna(values.min() - 1)
    codes, known, (early, late) = np.array(codes)[:, None], y[train.index], folds[-1]
    # %% regression
    tree = DecisionTreeRegressor(min_samples_leaf=3, random_state=SEED)
    return tree.fit(codes[early], known.iloc[early]).score(codes[late], known.iloc[late])
    # %% classification
    tree = DecisionTreeClassifier(min_samples_leaf=3, random_state=SEED)
    right = tree.fit(codes[early], known.iloc[early]).score(codes[late], known.iloc[late])
    return 1 - (1 - right) / (1 - known.value_counts(normalize=True).max())
    # %%


# A column that all but gives the target away is most likely not known before it.
explained = prepare(train).apply(explained_by).sort_values(ascending=False)
leaks = [name for name in explained.index[explained > 0.98] if name not in slot[wanted]]
FEATURES = [name for name in FEATURES if name not in leaks]
assert FEATURES, f"No column is left to predict from. Taken for leaks: {leaks}"
assert TARGET not in FEATURES
X = prepare(data)
explained.head(10).to_frame("share of the target that it tells alone")
