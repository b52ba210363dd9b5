latest = slot[rows].drop(index=ordered.index[is_earlier])
