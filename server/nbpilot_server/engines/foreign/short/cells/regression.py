import statsmodels.api as sm

y = data[slot[outcome]]
# %% binary
y = y.eq(slot[positive]).astype(float)
# %% logged
y = np.log(y)
# %%
assert np.isfinite(y).all() and y.nunique() > 1, "The outcome must be finite, and vary."
# %% linear
model, measure = sm.OLS(y, sm.add_constant(X)), "difference"
# %% logistic
model, measure = sm.Logit(y, sm.add_constant(X)), "odds ratio"
# %% poisson
model, measure = sm.Poisson(y, sm.add_constant(X)), "rate ratio"
# %% exposure
model = sm.Poisson(y, model.data.orig_exog, exposure=data[slot[exposure]])
# %% classical
fit = model.fit(disp=0)
# %% robust
fit = model.fit(disp=0, cov_type=slot[robust])
# %% clustered
units = data[slot[unit]].factorize()[0]
fit = model.fit(disp=0, cov_type="cluster", cov_kwds={"groups": units}, use_t=True)
# %%
estimates = fit.conf_int().set_axis(["low", "high"], axis=1)
estimates.insert(0, measure, fit.params)
# %% ratios
assert fit.mle_retvals["converged"], "The fit did not converge: a term may separate the outcome."
estimates = np.exp(estimates)
# %%
estimates = estimates.assign(p=fit.pvalues).drop("const")
# %% leading
estimates = estimates.loc[next(iter(blocks.values())).columns]
# %%
assert np.isfinite(estimates).all(axis=None), "An estimate has no finite interval."
subject, caveat = slot[subject], slot[caveat]
found = (
    f"The {measure} in {subject}, for a level or for one unit more, with its 95% interval, from "
    f"{len(data):,} of {len(rows):,} rows:\n{as_text(estimates, 60)}\n{caveat}"
)
