from sklearn.linear_model import LogisticRegression

# The slight penalty keeps the fit finite where some rows could have been in only one group.
chooser = LogisticRegression(C=100, solver=slot[solver], tol=1e-8, max_iter=200)
covariates = Z.to_numpy()[:, 1:]
chances = pd.DataFrame(chooser.fit(covariates, arms).predict_proba(covariates), Z.index)
# A row is comparable if, for every group, its chance is over a tenth of the average row's.
comparable = (chances > chances.mean() / 10).all(axis=1)
comparable &= (chances.idxmax(axis=1) != arms).any()  # none, if the groups lie wholly apart
weight = comparable / chances.to_numpy()[np.arange(len(arms)), arms].clip(1e-12)
overlap = comparable.groupby(arms).agg(rows="size", comparable="sum")
