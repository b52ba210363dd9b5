"""Criteria that work the cohorts out a second time, in DuckDB, for the cells' to match."""

from nbpilot_server.analyses.cohorts.activity import Activity
from nbpilot_server.analyses.render import Source, literal


def table_agrees(activity: Activity) -> str:
    spec, unit, grain = activity.spec, activity.unit, activity.grain
    reach = f"date_trunc('{grain}', max(time)) + INTERVAL 1 {grain}" if grain else "max(time)"
    query = f"""
        WITH dated AS (
            SELECT *, date_trunc('{unit}', time) AS during FROM t
            WHERE entity IS NOT NULL AND time IS NOT NULL
        ), span AS (SELECT min(during) AS opens, max(during) AS closes, {reach} AS reach FROM dated
        ), members AS (
            SELECT entity, date_trunc('{unit}', min({"start" if spec.start else "time"})) AS cohort
            FROM t WHERE entity IS NOT NULL GROUP BY entity
        ), begun AS (
            SELECT cohort, size,
                unnest(generate_series(cohort, closes, INTERVAL 1 {unit})) AS during
            FROM (SELECT cohort, count(*) AS size FROM members GROUP BY cohort), span
        ), counted AS (
            SELECT cohort, during, count(DISTINCT entity) AS active,
                {"fsum(value)" if spec.value else "0"} AS total
            FROM dated JOIN members USING (entity) GROUP BY ALL
        )
        SELECT epoch(cohort), date_diff('{unit}', cohort, during) AS period, coalesce(active, 0),
            size, coalesce(active, 0) / size,
            {_VALUES * bool(spec.value)} during >= opens AND during + INTERVAL 1 {unit} <= reach
        FROM begun LEFT JOIN counted USING (cohort, during), span ORDER BY cohort, during
    """
    seconds = '(pd.to_datetime(cohorts["cohort"]) - pd.Timestamp(0)).dt.total_seconds()'
    table = f"pd.DataFrame({literal(_inputs(activity))})"
    return _agrees(f"cohorts.assign(cohort={seconds})", table, query)


_VALUES = (
    "coalesce(total, 0), coalesce(total, 0) / size, "
    "sum(coalesce(total, 0)) OVER (PARTITION BY cohort ORDER BY during) / size,"
)


def _inputs(activity: Activity) -> dict[str, Source]:
    """Years become dates by another way than in the cell."""
    inputs, columns = activity.inputs, activity.facts.loaded.columns
    for role, name in activity.columns.items():
        if role in ("time", "start") and columns[name].kind != "datetime":
            years = f"{activity.selection.variable}[{literal(name)}].astype(float).to_numpy()"
            inputs[role] = Source(f'({years} - 1970).astype("M8[Y]").astype("M8[us]")')
    return inputs


def _agrees(ours: str, table: str, query: str) -> str:
    text = " ".join(query.split())
    # Before DuckDB 1.5, a connection that has no name closes before its result is read.
    theirs = f'(db := __import__("duckdb").connect()).register("t", {table}).sql("{text}").df()'
    return (
        f"np.testing.assert_allclose({ours}.to_numpy(float), {theirs}.to_numpy(float), "
        "rtol=1e-11, atol=1e-9 * max(1, cohorts.iloc[:, 4:-1].abs().max().max())) is None"
    )
