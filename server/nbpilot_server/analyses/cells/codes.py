# The numbers that the file stores for these labels.
codes = slot[codes]
coded = df.assign(**{name: df[name].map(numbers).astype(float) for name, numbers in codes.items()})
