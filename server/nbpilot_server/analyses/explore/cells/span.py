span = slot[when].agg(["min", "max", "nunique"])
