from sklearn.metrics import precision_recall_curve

precisions, recalls, cuts = precision_recall_curve(came_true, claimed)
riskiest = pd.Series(came_true[np.argsort(-claimed, kind="stable")][: max(1, len(claimed) // 5)])

fig, ax = plt.subplots(figsize=(9, 2.8))
ax.plot(cuts, precisions[:-1], label="precision: flagged rows that are right")
ax.plot(cuts, recalls[:-1], label="recall: true cases that are flagged")
ax.axvline(THRESHOLD, color="grey", linewidth=0.8)
ax.set(title="What moving the threshold does", xlabel="threshold", ylabel="share")
ax.legend()
plt.show()
