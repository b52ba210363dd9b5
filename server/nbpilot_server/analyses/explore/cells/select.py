# % if has_unseen_labels
plt.rc("text", parse_math=False)  # a "$" in a label is not mathematics

# % endif
# % if sources
# `df` is only a sample, so the columns that the question needs are read again, from all rows.
needed = slot[needed]
chunks = (chunk for file in slot[sources] for chunk in file)
whole = pd.concat((slot[chunk][needed] for chunk in chunks), ignore_index=True)
# % endif
# % if where
selected = slot[table][slot[where]]
rows = selected[slot[columns]].dropna()
slot[used] = pd.Series({"all": len(slot[table]), "selected": len(selected), "complete": len(rows)})
# % else
rows = slot[table][slot[columns]].dropna()
slot[used] = pd.Series({"all": len(slot[table]), "complete": len(rows)})
# % endif
slot[used].to_frame("rows").T
