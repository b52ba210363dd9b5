def with_sum(each):
    """Adds the sum over the horizon as one more step."""
    return np.concatenate([each, each.sum(axis=1, keepdims=True)], axis=1)


def bend(each):
    """Intervals are even on the scale that the models work on."""
    return np.where((values <= 0).any(axis=0), each, np.sqrt(abs(each)))


def multiple(misses, share, usual):
    """How many spreads held `share` of the backtest, drawn towards the `usual` number.

    Trials overlap and series share their shocks, so the backtest never has all the say.
    """
    found = misses[np.isfinite(misses)].clip(0.05, 20)
    trials = found.size * slot[independent] / misses.shape[1] ** 0.5
    trust = 0.8 * trials / (trials + 2.5 / (1 - share) ** 0.5)
    return np.quantile(found, share) ** trust * usual ** (1 - trust) if found.size else usual


expected, outcome = with_sum(combined), with_sum(actual)
# %% overall
expected[..., -1] = np.nansum(expected[..., parts], axis=2)  # the parts add up
missed = np.ma.masked_invalid(outcome - expected[:-1])[..., parts].sum(axis=2)
outcome[..., -1] = expected[:-1, :, -1] + missed.filled(np.nan)
# %%
centre = bend(expected)
unit = spread / np.where((values <= 0).any(axis=0), 1, 2 * centre.clip(1e-100))
is_tested = (np.isfinite(values).cumsum(axis=0)[np.array(ORIGINS) - 1] >= 4)[:, None]
is_tested = is_tested & (unit[:-1] > 1e-9 * abs(centre[:-1]) + 1e-50)
misses = abs(bend(outcome) - centre[:-1]) / np.where(is_tested, unit[:-1], np.nan)
# %% short
is_new = np.isfinite(values).sum(axis=0) < 4  # too short to tell: as unsure as most others are
relative = (
    pd.DataFrame(unit[-1] / abs(centre[-1]).clip(1e-100)).loc[:, ~is_new].quantile(0.75, axis=1)
)
unit[-1][:, is_new] = 2 * relative.clip(upper=2).to_numpy()[:, None] * abs(centre[-1][:, is_new])
# %%

bounds, multiples = {"forecast": expected[-1]}, {}
for percent, spreads in slot[usual].items():
    share, times_unit = percent / 100, np.empty_like(unit[-1])
    for columns in slot[groups]:
        # A trial has less history than the forecast itself, and misses by a little more.
        each = multiple(0.92 * misses[:, :-1, columns], share, spreads)
        times_unit[:-1, columns] = each
        times_unit[-1, columns] = multiple(misses[:, -1:, columns], share, each)
    multiples[percent] = times_unit
    for name, sign in {"lower": -1, "upper": 1}.items():
        bound = centre[-1] + sign * times_unit * unit[-1]
        bound = np.where((values < 0).any(axis=0), bound, bound.clip(0))
        bound = np.where((values <= 0).any(axis=0), bound, bound**2)
        bounds[f"{name}_{percent}"] = np.where(unit[-1] > 0, bound, expected[-1])
