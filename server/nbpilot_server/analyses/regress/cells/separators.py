columns_of = slot[columns]
separators = [t for t, own in columns_of.items() if is_separated(X[[slot[constant], *own]], y)]
