import warnings

# %% cloudpickle
import cloudpickle

# %% copy_in_joblib
from joblib.externals import cloudpickle  # cloudpickle itself is not installed

# %% workers
from joblib.externals.loky import get_reusable_executor

# %%
from sklearn.base import clone


class Model:
    feature_names_in_, doubts = np.array(slot[inputs], dtype=object), ()
    # %% several
    tables = TABLES
    files = slot[files]
    # %% kept
    kept = tuple(KEPT)
    # %% history
    entity, optional = slot[entity], slot[optional]
    # %% dated
    is_dated = True
    # %% filtered
    scope = slot[scope]
    # %% ranked
    ranks_by, explained = slot[ranks_by], slot[explained]
    # %% regression
    mean, spread = answers(slot[recent]).mean(), answers(data).std()
    # %% classification
    classes_ = CLASSES.to_numpy()
    rates = np.bincount(answers(data), minlength=len(CLASSES)) / len(data)
    # %%

    # %% bare
    def predict(self, *tables, **named):
        slot[gathering]
        predicted, rows = self.blend.predict(table), slot[witnesses]
        if rows >= 10 and abs(predicted.mean() - self.mean) > self.spread * slot[leeway]:
            self.doubts += [f"The mean prediction is {predicted.mean():g}, not near {self.mean:g}."]
        for doubt in self.doubts:
            warnings.warn(doubt, stacklevel=2)
        return predicted

    # %% assessed
    def assess(self, *tables, **named):
        """The rows and their predictions. It warns of its doubts, and keeps them in `doubts`."""
        slot[gathering]
        # %% assessed_amounts
        predicted, rows = self.blend.predict(table), slot[witnesses]
        if rows >= 10 and abs(predicted.mean() - self.mean) > self.spread * slot[leeway]:
            self.doubts += [f"The mean prediction is {predicted.mean():g}, not near {self.mean:g}."]
        # %% classification
        predicted, rows = self.blend.predict_proba(table), slot[witnesses]
        for at in slot[watched]:
            mean, rate = predicted[:, at].mean(), self.rates[at]
            by_chance = binom.ppf([1e-4, 1 - 1e-4], rows, rate) / rows
            by_odds = rate / (3 - 2 * rate), 3 * rate / (1 + 2 * rate)  # a third, and three times
            if not min(by_chance[0], by_odds[0]) <= mean <= max(by_chance[1], by_odds[1]):
                self.doubts += [
                    f"The mean prediction for {str(self.classes_[at])!r} is {mean:.1%}, far from "
                    f"its rate of {rate:.1%} in training."
                ]
                break
        # %% assessed
        for doubt in self.doubts:
            warnings.warn(doubt, stacklevel=3)
        return table, predicted

    # %% plain_amounts
    def predict(self, *tables, **named):
        return self.assess(*tables, **named)[1]

    # %% plain_classes
    def predict_proba(self, *tables, **named):
        return self.assess(*tables, **named)[1]

    def predict(self, *tables, **named):
        return self.classes_[decide(self.assess(*tables, **named)[1])]

    # %% history_amounts
    def predict(self, *tables, **named):
        table, predicted = self.assess(*tables, **named)
        return pd.Series(predicted, table[self.entity], name="prediction")

    # %% history_classes
    def predict_proba(self, *tables, **named):
        table, predicted = self.assess(*tables, **named)
        return pd.DataFrame(predicted, table[self.entity], self.classes_)

    def predict(self, *tables, **named):
        table, predicted = self.assess(*tables, **named)
        return pd.Series(self.classes_[decide(predicted)], table[self.entity], name="prediction")

    # %% intervals
    def predict_interval(self, *tables, **named):  # the ends of a 90% interval
        return interval(self.predict(*tables, **named))

    # %% ranked
    def ranks(self, scores):
        rank = scores.rank(method="first", ascending=False).astype(int)
        # %% capacity
        return pd.DataFrame({"rank": rank, "act": slot[acts]})
        # %% no_capacity
        return rank.to_frame("rank")

    # %% assessed
    def predict_table(self, *tables, **named):
        """Identifiers and predictions, as `nbpilot predict` writes them."""
        table, predicted = self.assess(*tables, **named)
        found = table.filter(slot[identifiers]).reset_index(drop=True)
        # %% assessed_amounts
        found["prediction"] = predicted
        # %% classification
        found["prediction"] = self.classes_[decide(predicted)]
        found = found.join(pd.DataFrame(predicted, columns=self.classes_).add_prefix("proba_"))
        # %% ranked
        found = found.join(self.ranks(found[self.ranks_by]))
        # %% reasons
        top = table.reset_index(drop=True)[found["rank"] <= self.explained]
        found = found.join(reasons(self.blend.predict_proba, top))
        # %% by_rank
        return found.sort_values("rank", ignore_index=True)
        # %% by_row
        return found.set_axis(table.index)

    # %%


model = Model()
model.blend = clone(blend).fit(data, answers(data))
# %% workers
get_reusable_executor(reuse=True).shutdown()  # idle workers hold memory that raw tables need
# %%
bytes_saved = Path(slot[file]).write_bytes(cloudpickle.dumps(model))
