coded = np.isinf(values) & False
findings = []
