from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

# %% inner
inner_folds = KFold(slot[inner_folds], shuffle=True, random_state=SEED)
# %%
filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
# %% dates
NUMERIC = X.select_dtypes("number").columns.tolist()
# %% categories
flags = OneHotEncoder(handle_unknown="ignore", max_categories=slot[most_flags], sparse_output=False)
# %% many_valued
MANY_VALUED = slot[many_valued]
target_means = TargetEncoder(slot[settings])
scaled_means = make_pipeline(target_means, StandardScaler())
# %% texts


class WordScore(TransformerMixin, BaseEstimator):
    """Sums a text's words and word pairs into a score. No row's has seen its own target."""

    def fit_transform(self, texts, y):
        words = HashingVectorizer(
            token_pattern=slot[word_pattern],
            ngram_range=(1, 2),
            n_features=slot[slots],
            binary=True,
            alternate_sign=False,
        )
        self.terms_ = make_pipeline(words, TfidfTransformer())
        terms = self.terms_.fit_transform(texts)
        self.ridge_ = Ridge().fit(terms, slot[indicator])
        scores = cross_val_predict(self.ridge_, terms, slot[indicator], cv=inner_folds)
        self.scaler_ = StandardScaler().fit(scores.reshape(len(y), -1))
        return self.scaler_.transform(scores.reshape(len(y), -1))

    def fit(self, texts, y):
        self.fit_transform(texts, y)
        return self

    def transform(self, texts):
        scores = self.ridge_.predict(self.terms_.transform(texts))
        return self.scaler_.transform(scores.reshape(len(texts), -1))

    def get_feature_names_out(self, names):
        return [f"word score {i + 1} of {names[0]}" for i in range(self.scaler_.n_features_in_)]


# %%


def encoder(numbers="passthrough"):
    return make_column_transformer(slot[columns])


standard = make_pipeline(filled, StandardScaler())
squash = FunctionTransformer(lambda z: 3 * np.tanh(z / 3))  # so that outliers do not dominate
scaled = encoder(make_pipeline(standard, FunctionTransformer(lambda z: z.clip(-6, 6))))
tamed = encoder(make_pipeline(standard, squash))
