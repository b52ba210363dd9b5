overview = pd.DataFrame({"missing": df.isna().sum(), "distinct": df.nunique()})
overview
