import pickle
from pathlib import Path

import cloudpickle


class Model:
    """Takes the table as it was loaded."""

    feature_names_in_ = np.array(slot[inputs], dtype=object)
    # % if not is_regression
    classes_ = CLASSES.to_numpy()
    # % endif

    def __init__(self, blend):
        self.blend = blend

    # % if is_regression
    def predict(self, table):
        return self.blend.predict(slot[table])

    # % if has_intervals
    def predict_interval(self, table):
        """The lower and upper ends of a 90% interval."""
        return interval(self.predict(table))

    # % endif

    # % else
    def predict_proba(self, table):
        return self.blend.predict(slot[table])

    def predict(self, table):
        return self.classes_[decide(self.predict_proba(table))]

    # % endif


model = Model(Blend(data))
Path(slot[file]).write_bytes(cloudpickle.dumps(model))
saved = pickle.loads(Path(slot[file]).read_bytes())
