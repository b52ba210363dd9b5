"""Runs through the real server, client, kernel and SDK, with the model's turns scripted."""

import os
from contextlib import contextmanager
from unittest import mock

import nbpilot_client
from nbpilot_server.engines.claude import model
from support.serving import serving
from support.standin import KEY, StandIn, call

FARES = "class,fare,name\nfirst,80.5,Ada\nfirst,71.55,Bo\nthird,8.05,Cy\nthird,7.9,Di\nthird,,Ed\n"


@contextmanager
def standing_in(standin, **settings):
    with serving(standin.app) as url:
        environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url, **settings}
        with (
            mock.patch.dict(os.environ, environment),
            mock.patch.object(model, "FIRST_PAUSE_SECONDS", 0.01),
        ):
            yield standin
    assert standin.violations == []


class Golden:
    """One run on a small table of fares, unless other data is given."""

    def __init__(self, folder):
        self.out, self.data = folder / "run", folder / "fares.csv"
        self.data.write_text(FARES)

    def run(self, *script, problem="What is the mean fare?", data=None, settings=None, **arguments):
        with standing_in(StandIn(*script), **(settings or {})) as self.model:
            result = nbpilot_client.run(problem, data or self.data, out=self.out, **arguments)
        assert self.model.script == [], result.message
        assert result.usage.model_calls == len(self.model.requests)
        return result


def planned(id="mean", acceptance="0 < mean_fare < df['fare'].max()", **more):
    text = {"title": id.title(), "goal": f"Work out the {id}.", "why": "It is what was asked."}
    return {"id": id, **text, "acceptance": [acceptance], **more}


def plan(*steps, kind="question", **more):
    stages = [{"title": "Analysis", "steps": list(steps or [planned()])}]
    return call(
        "set_plan", title="Fares", kind=kind, explanation="Read as asked.", stages=stages, **more
    )


def text(source, **more):
    return {"kind": "markdown", "source": source, **more}


def write(*cells, **more):
    cells = [{"kind": "code", "source": cell} if isinstance(cell, str) else cell for cell in cells]
    return call("write_cells", cells=cells, **more)


def answer(said="The mean fare is {{mean_fare:.2f}}.", **more):
    return call("give_answer", answer=said, **more)


def scratch(code):
    return call("run_code", code=code)


def analysis(**spec):
    return call("run_analysis", spec=spec, explanation="It is made for this.")


def decide(verdict, **more):
    return call("decide", verdict=verdict, explanation=f"So: {verdict}.", **more)


MEAN = "mean_fare = df['fare'].mean()\nmean_fare"
