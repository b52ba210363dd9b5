# %% nearly_all
numbers = list(data.select_dtypes("number").columns.drop(slot[others]))
# %% numbers
numbers = slot[numbers]
# %% units
AXES = slot[axes]
# %% categories
categories = slot[categories]


def brief(label):
    """For plots. Long labels often differ only at their ends."""
    text = str(label)
    return text if len(text) <= 14 else f"{text[:7]}…{text[-6:]}"
