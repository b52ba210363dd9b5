spellings = slot[spellings]
respelt = slot[rows].astype(dict.fromkeys(spellings, object)).replace(spellings)
