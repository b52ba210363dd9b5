encoded = as_written.fit_transform(X)
tree = small_tree.fit(encoded, y).tree_
encoded_names = as_written.get_feature_names_out()


def rules(node, conditions):
    """One row for each leaf: the way there, and what the tree answers."""
    if tree.children_left[node] < 0:
        # %% regression
        answer = {f"mean {TARGET}": tree.value[node, 0, 0]}
        # %% binary
        answer = {slot[share_label]: tree.value[node, 0, small_tree.classes_ == POSITIVE].sum()}
        # %% multiclass
        shares = pd.Series(tree.value[node, 0], CLASSES[small_tree.classes_])
        answer = {"commonest class": shares.idxmax(), "its share": shares.max()}
        # %%
        rule = " and ".join(conditions.values()) or "always"
        return [{"rule": rule, "rows": tree.n_node_samples[node], **answer}]
    kind, name = encoded_names[tree.feature[node]].split("__", 1)
    # %% categories
    name = name.replace("infrequent_sklearn", "a rare value")
    # %%
    cut = tree.threshold[node]
    # %% texts
    if kind.startswith("word"):
        name = f"the text has {name!r}"
    # %%
    if kind == "gap":
        low, high = (name.partition("_")[2] + state for state in (" is known", " is missing"))
    elif kind != "number":
        low, high = f"not ({name})", name
    else:
        low, high = f"{name} ≤ {cut:.6g}", f"{name} > {cut:.6g}"
    left, right = tree.children_left[node], tree.children_right[node]
    return rules(left, conditions | {(name, 0): low}) + rules(right, conditions | {(name, 1): high})


leaves = pd.DataFrame(rules(0, {}))
leaves
