gaps = train[strongest.index].isna().mean().sort_values(ascending=False, kind="stable")
