slot[readings]

tables = slot[tables]
pd.DataFrame({name: table.shape for name, table in tables.items()}, ["rows", "columns"]).T
