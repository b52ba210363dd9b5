across, up = slot[names]
figure, axis = plt.subplots(figsize=(9, 4.2))
for number, part in sample.groupby(segment[sample.index]):
    axis.scatter(
        part[across],
        part[up],
        s=12,
        alpha=0.6,
        linewidths=0,
        label=number,
        marker="o^sD"[number // 11],
    )
# %% skewed_across
axis.set_xscale("asinh", linear_width=knees[across])
axis.xaxis.set_major_formatter("{x:,.10g}")
# %% skewed_up
axis.set_yscale("asinh", linear_width=knees[up])
axis.yaxis.set_major_formatter("{x:,.10g}")
# %%
axis.set(xlabel=f"{across:.40}", ylabel=f"{up:.40}", title=slot[title])
# %% several
figure.legend(title="segment", loc="outside right upper", markerscale=2, ncols=slot[ncols])
# %%
plt.show()
