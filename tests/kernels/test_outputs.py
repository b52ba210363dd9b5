"""Outputs stay bounded, and fit for a notebook file, whatever a kernel sends."""

import orjson

from kernels.driving import text
from nbpilot_client.kernels.outputs import MAX_CHARACTERS, MAX_OUTPUTS, Output, Outputs


def display(value: object, id: str | None = None) -> Output:
    return {"data": {"text/html": value}, "transient": {"display_id": id}}


def test_of_many_outputs_the_first_and_the_last_are_kept() -> None:
    outputs = Outputs()
    for number in range(1000):
        outputs.receive("display_data", display(str(number), str(number)))
    kept = outputs.collected()
    assert (kept[0]["data"], kept[-1]["data"]) == ({"text/html": "0"}, {"text/html": "999"})
    assert f"{1000 - MAX_OUTPUTS} outputs left out" in text(outputs)
    assert outputs.displays()["999"] == [len(kept) - 1]


def test_large_outputs_and_updates_are_bounded_together() -> None:
    outputs, large = Outputs(), "x" * 2**20
    for number in range(100):
        outputs.receive("display_data", display("small", str(number)))
        outputs.receive("update_display_data", display(large, str(number)))
        outputs.receive("update_display_data", display(large, f"earlier {number}"))
        outputs.receive("display_data", display("small") | {"metadata": {"note": large}})
    kept = orjson.dumps([outputs.collected(), outputs.updates_elsewhere])
    assert len(kept) < 2.1 * MAX_CHARACTERS


def test_one_display_can_be_updated_for_ever() -> None:
    outputs = Outputs()
    outputs.receive("display_data", display("", "frame"))
    for number in range(100):
        outputs.receive("update_display_data", display(f"{number:1000000}", "frame"))
    assert outputs.collected()[0]["data"]["text/html"].endswith("99")


def test_what_no_json_file_can_hold_is_mended() -> None:
    outputs = Outputs()
    outputs.receive("stream", {"name": "stdout", "text": "a\ud800"})
    outputs.receive("display_data", display({"\ud800": [2**70, float("nan")]}))
    stream, shown = outputs.collected()
    assert (stream["text"], shown["data"]) == ("a?", {"text/html": {"?": [str(2**70), None]}})


def test_a_progress_bar_keeps_its_last_state() -> None:
    outputs = Outputs()
    outputs.receive("stream", {"name": "stderr", "text": "start\r\n"})
    for number in range(20_000):
        outputs.receive("stream", {"name": "stderr", "text": f"\r{number:5} done"})
    outputs.receive("stream", {"name": "stderr", "text": "\r"})
    outputs.receive("stream", {"name": "stderr", "text": "\nend"})
    assert text(outputs) == "start\r\n19999 done\r\nend"
