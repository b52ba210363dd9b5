"""The notebook and the report, made from the ledger."""
