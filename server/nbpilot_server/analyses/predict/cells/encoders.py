from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_union
from sklearn.preprocessing import StandardScaler, TargetEncoder

# %% categories


class CategoryMeans(TargetEncoder):
    """Orders a few categories by the target, so that a tree can part them in one cut."""

    def fit_transform(self, X, y):
        return self.fit(X, y).transform(X)


# %% many_valued
class CrossFittedMeans(TransformerMixin, BaseEstimator):
    """The mean target of each value. No training row's mean has seen its own target."""

    def fit(self, X, y):
        targets = slot[targets]
        self.means_ = [TargetEncoder(target_type="continuous").fit(X, each) for each in targets]
        return self

    def fit_transform(self, X, y):
        means = self.fit(X, y).transform(X)
        for fit, check in inner_folds.split(X):
            means[check] = clone(self).fit(X.iloc[fit], y[fit]).transform(X.iloc[check])
        return means

    def transform(self, X):
        return np.hstack([each.transform(X) for each in self.means_])


# %% categories
flags = OneHotEncoder(handle_unknown="ignore", max_categories=slot[most_flags], sparse_output=False)
# %% many_valued
many_valued = slot[many_valued]
cross_fitted = make_pipeline(CrossFittedMeans(), StandardScaler())
# %% texts
tfidf = TfidfVectorizer(token_pattern=slot[word_pattern], sublinear_tf=True, max_features=20_000)
wording = make_pipeline(tfidf, LinearScore(alpha=1), StandardScaler())
# %%


def encoder(numbers="passthrough", categories=slot[flags]):
    return make_column_transformer(
        # %% numeric
        (numbers, numeric),
        # %% categories
        (categories, CATEGORIES),
        # %% many_valued
        (cross_fitted, many_valued),
        # %% texts
        *((wording, name) for name in TEXTS),
        # %%
    )


# %% numeric
filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
for_trees = encoder()
scaled = encoder(make_pipeline(filled, StandardScaler()))
tamed = encoder(make_pipeline(filled, Tamed()))
# %% ramps
bendable = encoder(make_pipeline(filled, Tamed(), Ramps()))
# %% no_numeric
for_trees = scaled = tamed = bendable = encoder()
# %% categories
ordered = encoder(categories=CategoryMeans(target_type="continuous"))
# %%
with_score = make_union(slot[for_trees], make_pipeline(tamed, LinearScore()))
