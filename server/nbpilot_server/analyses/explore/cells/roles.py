# %% nearly_all
numbers = list(data.select_dtypes("number").columns.drop(slot[others]))
# %% numbers
numbers = slot[numbers]
# %% categories
categories = slot[categories]


def brief(label):
    """For plots. Long labels often differ only at their ends."""
    text = str(label)
    return text if len(text) <= 18 else f"{text[:8]}…{text[-9:]}"
