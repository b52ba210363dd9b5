slot[name] = slot[names]
