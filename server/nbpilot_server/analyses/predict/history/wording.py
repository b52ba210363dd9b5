"""A history's question in words, and the names of what is made for it."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict.history import meanings
from nbpilot_server.analyses.predict.history.layout import Layout
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.language.words import stem, words


def describe(spec: Predict) -> str:
    """To follow "predict"."""
    each, target = f"for each {markdown.code(spec.entity)}", markdown.code(spec.target)
    day = spec.as_of or "the last day of the data"
    if spec.within_days:
        said = [f"{each} whether {event(spec, day)}", f"among those {population(spec)}"]
    elif spec.as_of:
        said = [f"{target} {each} as of {day}"]
        said += [f"among those with no {markdown.code(spec.left_on)} by then"] * bool(spec.left_on)
    else:
        said = [f"{target} {each}", "with all their rows in the other tables summed up"]
    dated = [f"with rows dated by {names(spec.dated_by)}"] * bool(spec.dated_by)
    complete = [f"taking the data as complete to {spec.complete_until}"] * bool(spec.complete_until)
    return ", ".join(said + dated + complete)


def event(spec: Predict, day: object) -> str:
    """In markdown: "`churn_date` falls in the 60 days after 2024-06-30"."""
    window = f"in the {count(spec.within_days or 0, 'day')} after {day}"
    which = {"none": "no ", "again": "another ", "any": "any "}.get(spec.outcome or "", "")
    return f"{which}{_date(spec)} falls {window}"


def population(spec: Predict) -> str:
    """To follow "those"."""
    date = markdown.code(spec.target)
    if spec.active_days:
        who = f"with one in the {count(spec.active_days, 'day')} up to then"
    elif spec.outcome == "again":
        who = "with one by then"
    else:
        who = "who had begun by then" + f" and had no {date} yet" * (spec.outcome == "first")
    return who + f" and no {markdown.code(spec.left_on)} yet" * bool(spec.left_on)


def label_name(layout: Layout) -> str:
    spec, table = layout.spec, layout.labelled
    if not spec.within_days:
        return layout.target
    own = [word.text.lower() for word in words(layout.target)]
    what = [word for word in own if stem(word) not in meanings.OF_DATES]
    if (table is not layout.entities and layout.target == table.dated_by) or not what:
        what = [table.name]
    if spec.counting and isinstance(value := spec.counting[0].value, str):
        what = [word.text.lower() for word in words(value)] or what
    name = "_".join(["no"] * (spec.outcome == "none") + what) + f"_in_{spec.within_days}_days"
    return free(name, layout)


def free(name: str, layout: Layout) -> str:
    while any(name in raw.columns for raw in layout.everything):
        name += "_"
    return name


def _date(spec: Predict) -> str:
    counted = f" (where {conditions.describe(spec.counting)})" if spec.counting else ""
    return markdown.code(spec.target) + counted
