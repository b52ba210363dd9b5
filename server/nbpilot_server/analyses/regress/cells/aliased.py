# A column is aliased if those before it add up to it. Columns of one length compare fairly.
centred = X.iloc[:, 1:] - X.iloc[:, 1:].mean()
centred = centred / np.sqrt((centred**2).sum()).where(X.max() > X.min(), np.inf)[centred.columns]
compact = pd.DataFrame(np.linalg.qr(centred, mode="r"), columns=centred.columns)
distinct, aliased = [], {}
for name, column in compact.items():
    weights = np.linalg.lstsq(compact[distinct], column, rcond=None)[0]
    if np.linalg.norm(column - compact[distinct] @ weights) > 1e-7:
        distinct.append(name)
    else:
        aliased[name] = [n for n, w in zip(distinct, weights, strict=True) if abs(w) > 1e-6]
X = X.drop(columns=list(aliased))
del centred
