rows = df[slot[mask]]
assert len(rows), "No row passes the filter."
print(f"{len(rows):,} of the {len(df):,} rows pass the filter.")
