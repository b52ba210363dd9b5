# %% dollars
plt.rc("text", parse_math=False)  # a "$" in a label is not mathematics

# %%
slot[rows] = slot[frame][slot[columns]].dropna()
slot[used] = pd.Series({"all": len(slot[frame]), "complete": len(slot[rows])})
