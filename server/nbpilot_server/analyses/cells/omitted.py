def gaps_in(rows, columns, how="any"):
    """How many of the rows lack any of these columns, or all of them."""
    absent = rows[columns].isna()
    lacking = absent.any(axis=1) if how == "any" else absent.all(axis=1)
    return {"rows": len(rows), "lacking": int(lacking.sum()), "by column": absent.sum().to_dict()}


omitted = slot[omitted]
pd.DataFrame(omitted).T
