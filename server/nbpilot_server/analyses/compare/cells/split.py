from scipy import stats

planned = pd.Series(slot[planned])
split = pd.DataFrame({"size": sizes[planned.index], "planned": planned / planned.sum()})
split["share"] = split["size"] / split["size"].sum()
mismatch = stats.chisquare(split["size"], split["planned"] * split["size"].sum()).pvalue
