from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

# % if has_numeric
numeric = X.select_dtypes("number").columns.tolist()
# % endif
# % if categories
one_hot = OneHotEncoder(
    handle_unknown="ignore", max_categories=30, feature_name_combiner="{} is {}".format
)
# % endif
# % if texts
words = CountVectorizer(binary=True, max_features=300, token_pattern=slot[word_pattern])
# % endif
as_written = ColumnTransformer(
    [
        # % if has_numeric
        ("number", "passthrough", numeric),
        # % endif
        # % if categories
        ("flag", one_hot, CATEGORIES),
        # % endif
        # % if texts
        *((f"word{i}", words, name) for i, name in enumerate(TEXTS)),
        # % endif
    ],
    sparse_threshold=0,
)
limits = {"max_leaf_nodes": 6, "min_samples_leaf": slot[leaf], "random_state": SEED}
# % if is_regression
small_tree = DecisionTreeRegressor(**limits)
# % else
small_tree = DecisionTreeClassifier(**limits)
# % endif
# % if not is_regression
baseline = DummyClassifier()
# % elif is_median
baseline = DummyRegressor(strategy="median")
# % else
baseline = DummyRegressor()
# % endif
simple = {
    "baseline": Candidate(baseline),
    "small tree": Candidate(make_pipeline(as_written, small_tree)),
}
out_of_fold = cross_validate(simple)
leaderboard(out_of_fold)
