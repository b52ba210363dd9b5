# The numbers that the file stores for these labels.
scales = slot[codes]
scored = df.assign(**{name: df[name].map(codes).astype(float) for name, codes in scales.items()})
