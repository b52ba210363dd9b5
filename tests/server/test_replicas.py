from support.claude import FARES, MEAN, answer, plan, standing_in, write
from support.replicas import notebook_from
from support.standin import StandIn


def test_two_replicas_in_turn_give_the_same_notebook_as_one(tmp_path):
    (tmp_path / "fares.csv").write_text(FARES)

    def notebook(replicas):
        with standing_in(StandIn(plan(), write(MEAN), answer())):
            return notebook_from(replicas, "Go", tmp_path / "fares.csv", tmp_path / str(replicas))

    assert notebook(2) == notebook(1)
