# %% first
found = ""
# %% named
data = rows[slot[columns]]
# %% others
data = rows.drop(columns=slot[left_out])
# %%
overview = pd.DataFrame({"missing": data.isna().sum(), "distinct": data.nunique()})
overview = overview.join(data.describe(include="all").T.filter(regex="top|mean|min|50%|max"))
gaps = overview["missing"].loc[lambda n: n > 0].sort_values(ascending=False)
found += f"There are {len(data):,} rows, and {rows.duplicated().sum():,} repeat another. "
found += f"Missing values:\n{as_text(gaps, 10)}\n" if len(gaps) else "No value is missing.\n"
overview
