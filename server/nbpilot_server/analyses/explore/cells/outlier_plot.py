y = slot[y]
fig, ax = plt.subplots()
ax.plot(y.drop(flagged.index), ".", markersize=3, alpha=0.5, label="other rows")
ax.plot(y[flagged.index], "o", label="far out")
ax.set(title="Each value, in the order of the rows", xlabel="index", ylabel=slot[label])
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()
