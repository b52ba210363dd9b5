def gaps_in(rows, columns, how="any"):
    """How many of the rows lack any of these columns, or all of them."""
    absent = rows[columns].isna()
    lacking = absent.any(axis=1) if how == "any" else absent.all(axis=1)
    found = {"rows": len(rows), "lacking": int(lacking.sum()), "by column": absent.sum().to_dict()}
    # %% words
    written = slot[written]
    words = [rows[written[name]][lacking & absent[name]] for name in columns if name in written]
    found["words"] = list(pd.concat(words).value_counts().head(4).items()) if words else []
    # %%
    return found


omitted = slot[omitted]
pd.DataFrame(omitted).T
