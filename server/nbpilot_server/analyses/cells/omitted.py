def gaps_in(rows, columns, how="any"):
    """How many of the rows lack any of these columns, or all of them."""
    absent = rows[columns].isna()
    lacking = absent.any(axis=1) if how == "any" else absent.all(axis=1)
    # %% words
    written = slot[written]
    words = [rows[written[name]][lacking & absent[name]] for name in columns if name in written]
    # %%
    return {
        "rows": len(rows),
        "lacking": int(lacking.sum()),
        "by column": absent.sum().to_dict(),
        # %% words
        "words": list(pd.concat(words).value_counts().head(4).items()) if words else [],
        # %%
    }


omitted = slot[omitted]
