"""The ledger as files: the notebook, the report, and the run folder that holds them."""
