def labels_of(keys):
    """One short label for each row. A long one keeps both its ends."""
    labels = [" · ".join(row) for row in keys.astype("string").fillna("(missing)").to_numpy()]
    return [label if len(label) < 28 else f"{label[:15]}…{label[-11:]}" for label in labels]
