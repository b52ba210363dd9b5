from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS


def describe_text(column):
    values = column.dropna()
    lengths = values.str.len()
    # %% sample
    values = values.sample(min(len(values), slot[most]), random_state=SEED)
    # %%
    words = values.str.lower().str.findall(r"[^\W\d_]{3,30}").explode()
    common = words[~words.isin(ENGLISH_STOP_WORDS)].value_counts().loc[lambda count: count > 1]
    return lengths.median(), lengths.max(), list(common.index[:5])


names = slot[names]
texts = pd.DataFrame(
    [describe_text(data[name]) for name in names], names, ["median length", "longest", "words"]
)
texts
