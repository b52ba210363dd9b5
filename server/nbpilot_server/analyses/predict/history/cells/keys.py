known = slot[known].dropna()
named = slot[keys]
unknown = {name: int((~values.isin(known)).sum()) for name, values in named.items()}
repeated = int(slot[repeated])
{"rows with no known key": unknown, "keys listed twice": repeated}
