def independent(table):
    """For each column, whether it holds anything that those before it do not."""
    left = table.to_numpy().T @ table.to_numpy() / len(table)
    floors, is_new = 1e-11 * np.maximum(np.diag(left), 1e-11), np.zeros(len(left), bool)
    for j, floor in enumerate(floors):
        if left[j, j] > floor:
            is_new[j], left = True, left - np.outer(left[j], left[j]) / left[j, j]
    return is_new
