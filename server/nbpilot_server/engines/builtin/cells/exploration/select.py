# % if where
selected = df[slot[where]]
# % endif
# % if has_infinities
rows = slot[source][slot[columns]].replace([np.inf, -np.inf], np.nan).dropna()
# % else
rows = slot[source][slot[columns]].dropna()
# % endif
# % if where
slot[used] = pd.Series({"all": len(df), "selected": len(selected), "complete": len(rows)})
# % else
slot[used] = pd.Series({"all": len(df), "complete": len(rows)})
# % endif
slot[used].to_frame("rows")
