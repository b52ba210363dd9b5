import pickle
from pathlib import Path

# %% cloudpickle
import cloudpickle

# %% copy_in_joblib
from joblib.externals import cloudpickle  # cloudpickle itself is not installed

# %%


class Segmenter:
    """Takes the table as it was loaded. A row that cannot be placed gets no segment."""

    feature_names_in_ = np.array(slot[inputs], dtype=object)
    # %% filtered
    scope = slot[scope]
    # %% by_owner
    sums_by = slot[entity]
    # %%

    def predict(self, table):
        table = slot[table].reset_index(drop=True)
        # %% by_owner
        placed = place(measure(sum_up(table)).dropna(how="all")).map(numbering)
        return placed.reindex(table[self.sums_by]).astype("Int64").array
        # %% by_row
        placed = place(measure(table).dropna(how="all")).map(numbering)
        return placed.reindex(table.index).astype("Int64").array
        # %%


Path(slot[file]).write_bytes(cloudpickle.dumps(Segmenter()))
segmenter = pickle.loads(Path(slot[file]).read_bytes())
