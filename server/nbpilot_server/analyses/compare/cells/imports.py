# %% modelled
import statsmodels.api as sm

# %%
from scipy import stats

# %% statsmodels
from statsmodels.stats.nonparametric import rank_compare_2indep
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.rates import confint_poisson

# %%
slot[functions]
