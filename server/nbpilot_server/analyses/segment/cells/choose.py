searched = points[slot[columns]]
# The same shape with no groups: one cloud with the numbers' covariance, and shuffled categories.
shuffled = [rng.permutation(searched[[name]]) for name in searched.columns.unique(0)]
cloud = pd.DataFrame(np.hstack(shuffled), columns=searched.columns)
x = split(searched)[0]
normal = rng.normal(size=(len(x), len(x))) @ (x - x.mean(axis=0)) / np.sqrt(len(x))
cloud.loc[:, cloud.columns.get_level_values(1) == ""] = normal

counts, mixtures = judge(searched)
no_groups, _ = judge(cloud)
counts = counts.join(no_groups.add_suffix(" with no groups")).fillna(0).rename_axis("segments")
counts["stability needed"] = counts["stability with no groups"].clip(0.75, 0.9)
counts["gap needed"] = counts["gap with no groups"].clip(lower=3)
counts["stable"] = counts["stability"] > counts["stability needed"]
counts["apart"] = counts["gap"] > counts["gap needed"]
