import statsmodels.api as sm

fit = sm.OLS(y, pd.concat([treated, Z], axis=1)).fit()
unexplained = fit.ssr / fit.centered_tss
