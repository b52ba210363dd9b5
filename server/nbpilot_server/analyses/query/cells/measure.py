# %% calendar
import calendar

# %% prepared
rows = pd.DataFrame(slot[inputs])
# %% grouped
grouped = slot[rows].groupby(slot[keys], dropna=False, observed=True)
measured = pd.DataFrame(slot[statistics]).reset_index()
# %% whole
measured = pd.DataFrame(slot[statistics], index=[0])
# %% keyed
figures = slot[rows].assign(**slot[inputs])
