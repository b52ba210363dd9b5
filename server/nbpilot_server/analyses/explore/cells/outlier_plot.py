y = slot[y]
fig, ax = plt.subplots()
ax.plot(y.drop(flagged.index), ".", markersize=3, alpha=0.5, label="ordinary")
ax.plot(y[flagged.index], "o", mec="black", label="far out")
ax.set(xlabel="row", ylabel=slot[label])
fig.legend(loc="outside upper right", ncols=2)
plt.show()
