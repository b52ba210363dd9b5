from support.serving import ROOT


def test_a_few_rounds_of_the_fault_campaign(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from faults import campaign

    struck, _ = campaign(wanted=4, seed=1, work=tmp_path)
    assert struck.total() >= 4
