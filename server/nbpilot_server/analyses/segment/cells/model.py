import pickle
from pathlib import Path

import cloudpickle


class Segmenter:
    """Takes the table as it was loaded. A row that cannot be placed gets no segment."""

    feature_names_in_ = np.array(slot[inputs], dtype=object)
    # %% filtered
    scope = slot[scope]
    # %% by_owner
    sums_by = slot[entity]

    def predict(self, table):
        placed = place(measure(sum_up(table)).dropna(how="all"))
        return table[self.sums_by].map(placed.map(numbering)).astype("Int64")

    # %% by_row

    def predict(self, table):
        placed = place(measure(table.reset_index(drop=True)).dropna(how="all"))
        return placed.map(numbering).reindex(range(len(table))).astype("Int64")

    # %%


Path(slot[file]).write_bytes(cloudpickle.dumps(Segmenter()))
segmenter = pickle.loads(Path(slot[file]).read_bytes())
