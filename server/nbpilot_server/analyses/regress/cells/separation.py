from scipy.optimize import linprog


def is_separated(X, y):
    """Whether some coefficients raise the likelihood without end. A linear programme tells."""
    scaled = ((X - X.mean()) / X.std().replace(0, 1)).to_numpy(copy=True)
    scaled[:, 0] = 1
    # %% logistic
    rows = scaled * (2 * y.to_numpy()[:, None] - 1)
    # %% poisson
    rows = np.vstack([-scaled, scaled[y > 0]])
    # %%
    gain, held = rows.sum(axis=0), rows[:1]
    while True:  # few rows bind, so they are added as they are needed
        margins = rows @ linprog(-gain, -held, np.zeros(len(held)), bounds=(-1, 1)).x
        if not len(wrong := np.flatnonzero(margins < -1e-6)):
            return bool(margins.max() > 1e-4)
        held = np.vstack([held, rows[wrong[:: len(wrong) // 200 + 1]]])


separated = is_separated(X, y)
