across, up = slot[names]
figure, axis = plt.subplots(figsize=(6.5, 4))
for number, part in sample.groupby(segment[sample.index]):
    color, marker = f"C{(0, 1, 3, 4, 5, 2, 7)[(number - 1) % 7]}", "o^xs+Dv1"[(number - 1) % 8]
    axis.plot(part[across], part[up], marker, color=color, markersize=4, alpha=0.7, label=number)
# %% skewed_across
axis.set_xscale("asinh", linear_width=knees[across])
axis.xaxis.set_major_formatter("{x:,.10g}")
# %% skewed_up
axis.set_yscale("asinh", linear_width=knees[up])
axis.yaxis.set_major_formatter("{x:,.10g}")
# %%
axis.set(xlabel=slot[xlabel], ylabel=slot[ylabel])
# %% several
figure.legend(title="segment", loc="outside right upper", markerscale=2, ncols=slot[ncols])
# %%
plt.show()
