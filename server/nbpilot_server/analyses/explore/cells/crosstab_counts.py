observed.reindex_like(shown)
