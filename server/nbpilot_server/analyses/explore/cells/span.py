span = slot[when].agg(["min", "max", "nunique"])
span.to_frame().T
