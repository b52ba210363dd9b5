from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

# %% numeric
numeric = X.select_dtypes("number").columns.tolist()
# %% categories
one_hot = OneHotEncoder(
    handle_unknown="ignore", max_categories=30, feature_name_combiner="{} is {}".format
)
# %% texts
words = CountVectorizer(binary=True, max_features=300, token_pattern=slot[word_pattern])
# %%
as_written = ColumnTransformer(
    [
        # %% numeric
        ("number", SimpleImputer(strategy="median", keep_empty_features=True), numeric),
        ("gap", MissingIndicator(error_on_new=False), numeric),
        # %% categories
        ("flag", one_hot, CATEGORIES),
        # %% texts
        *((f"word{i}", words, name) for i, name in enumerate(TEXTS)),
        # %%
    ],
    sparse_threshold=0,
)
limits = {"max_leaf_nodes": 6, "min_samples_leaf": slot[leaf], "random_state": SEED}
small_tree = slot[tree](**limits)
baseline = slot[baseline]
simple = {
    "baseline": Candidate(baseline),
    "small tree": Candidate(make_pipeline(as_written, small_tree)),
}
out_of_fold = cross_validate(simple)
leaderboard(out_of_fold)
