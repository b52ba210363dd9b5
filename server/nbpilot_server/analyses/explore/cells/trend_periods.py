when, y = rows[slot[clock]], slot[y]
# % if frequency
period = pd.Grouper(freq=slot[frequency], level=0)
# % else
period = pd.Grouper(level=0, sort=True)
# % endif
# % if x
x = slot[x]
largest = x.value_counts().head(slot[most_lines]).index
slot[periods] = pd.DataFrame(
    {g: y[x == g].set_axis(when[x == g]).groupby(period).slot[aggregate] for g in largest}
).sort_index()
# % else
slot[periods] = y.set_axis(when).groupby(period).slot[aggregate].to_frame(slot[quantity])
# % endif
# % if statistic == "sum" and not frequency
sizes = when.value_counts().sort_index()
slot[thin] = sizes.iloc[-1] / sizes.median()  # a total depends on how many rows it adds up
# % endif
# % if frequency and is_summed

# A period at either end that the dates only partly cover would look like a fall.
covered = when.set_axis(when).groupby(period).agg(lambda t: t.max() - t.min())
ends, step = covered.iloc[[0, -1]], when.drop_duplicates().sort_values().diff().median()
slot[partial] = ends.index[ends + step < 0.9 * covered.median()].unique()
slot[periods] = slot[periods].drop(index=slot[partial], errors="ignore")
# % endif

fig, ax = plt.subplots()
for name, series in slot[periods].items():
    ax.plot(series.dropna(), marker=".", label=f"{name!s:.32}")
# % if x
ax.legend(handles=ax.lines, title=slot[label], loc="upper left", bbox_to_anchor=(1, 1))
# % endif
ax.set(title=slot[title], xlabel=slot[clock_label], ylabel=slot[quantity])
# % if frequency
fig.autofmt_xdate()
# % endif
plt.show()
slot[periods].tail(12)
