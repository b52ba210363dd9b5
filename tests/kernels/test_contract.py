"""What the runner may expect of any kernel."""

import asyncio
import os
import re
from pathlib import Path

import pytest

from kernels.driving import failure, printed, run, text, until
from nbpilot_client.kernels import probe
from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.outputs import MAX_STREAM_CHARACTERS, Output, Outputs
from nbpilot_client.kernels.probe import Probe, execute_within
from nbpilot_client.kernels.transfer import Transfer

pytestmark = pytest.mark.anyio

# Before the cell begins, so that no outcome depends on how soon that is.
DEAFEN = "import signal, time\nget_ipython().kernel.pre_handler_hook = lambda: None"
NAMES = "print(sorted(name for name in globals() if not name.startswith('_')))"


async def test_state_lasts_and_a_quiet_cell_runs_once(kernel: Kernel) -> None:
    await run(kernel, "count = 0")
    assert (await run(kernel, "count += 1")).collected() == []
    assert await printed(kernel, "count") == "1"


async def test_outputs_keep_their_kind_and_order(kernel: Kernel) -> None:
    code = "import sys\nprint('å', flush=True)\nprint('b', file=sys.stderr, flush=True)\n6 * 7"
    out, err, result = (await run(kernel, code)).collected()
    assert out == {"output_type": "stream", "name": "stdout", "text": "å\n"}
    assert err == {"output_type": "stream", "name": "stderr", "text": "b\n"}
    assert (result["output_type"], result["data"]) == ("execute_result", {"text/plain": "42"})


@pytest.mark.parametrize("silent", [False, True])
async def test_an_exception_is_a_failure(kernel: Kernel, silent: bool) -> None:
    outputs = await run(kernel, "print('before')\nraise ValueError('one\\nTwo: 2')", silent=silent)
    assert outputs.error
    assert (outputs.error.name, outputs.error.message) == ("ValueError", "one\nTwo: 2")
    assert "\x1b" not in outputs.error.traceback
    assert text(outputs).startswith("before\n")


async def test_a_syntax_error_is_one_too_and_a_shown_traceback_is_none(kernel: Kernel) -> None:
    assert await failure(kernel, "def (") == "SyntaxError"
    assert not await failure(kernel, "try: 1 / 0\nexcept Exception: get_ipython().showtraceback()")


@pytest.mark.parametrize(
    "data", [{"text/html": "<b>1</b>", "text/plain": "1"}, {"application/json": {"a": [1]}}]
)
async def test_every_form_of_a_display_arrives(kernel: Kernel, data: Output) -> None:
    [shown] = (await run(kernel, f"display({data!r}, raw=True)")).collected()
    assert shown["data"] == data


async def test_displays_are_updated_and_cleared(kernel: Kernel) -> None:
    code = """
from IPython.display import clear_output
print('gone'); clear_output(wait=True)
handle = display(1, display_id='progress'); handle.update(2)"""
    assert await printed(kernel, code) == "2"
    later = await run(kernel, "handle.update(3)")
    assert later.updates_elsewhere["progress"]["data"] == {"text/plain": "3"}


async def test_a_plot_arrives_as_an_image(kernel: Kernel) -> None:
    code = "import matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1)); plt.plot([1, 2]);"
    [figure] = (await run(kernel, code)).collected()
    assert figure["data"]["image/png"].startswith("iVBOR")


async def test_input_fails_at_once(kernel: Kernel) -> None:
    assert await failure(kernel, "input('name?')") == "StdinNotImplementedError"
    assert await printed(kernel, "import sys; sys.stdin.read()") == "''"


async def test_a_module_that_a_cell_wrote_can_be_imported(kernel: Kernel) -> None:
    await run(kernel, "import pathlib; pathlib.Path('helper.py').write_text('value = 5')")
    assert (
        await printed(kernel, "import helper; pathlib.os.remove('helper.py'); helper.value") == "5"
    )


async def test_the_probe_and_transfer_leave_no_names(kernel: Kernel, folder: Path) -> None:
    before, looking = await printed(kernel, NAMES), Probe(kernel, None)
    await looking.install()
    await Transfer(kernel, folder).push([])
    assert await looking.values(["'x' * 3", "1 + 1"]) == {"'x' * 3": "xxx", "1 + 1": 2}
    assert await printed(kernel, NAMES) == before


async def test_a_flood_keeps_its_head_and_tail_and_counts_the_rest(kernel: Kernel) -> None:
    shown = text(await run(kernel, "for i in range(50_000): print(i, flush=True)"))
    head, cut, tail = re.split(r"\n\[… ([\d,]+) characters left out …\]\n", shown)
    whole = "".join(f"{i}\n" for i in range(50_000))
    assert whole.startswith(head) and whole.endswith(tail)
    assert len(head + tail) == MAX_STREAM_CHARACTERS == len(whole) - int(cut.replace(",", ""))


async def test_a_flood_stays_in_order_with_what_follows(kernel: Kernel) -> None:
    flood = "for i in range(1000): print(i, flush=True)\n"
    outputs = await run(kernel, f"{flood}display('shown')\n{flood}1 / 0")
    lines = "".join(f"{i}\n" for i in range(1000))
    assert text(outputs) == f"{lines}'shown'{lines}ZeroDivisionError: division by zero"


async def test_a_thread_can_print(kernel: Kernel) -> None:
    code = "import threading; t = threading.Thread(target=print, args=[7]); t.start(); t.join()"
    assert await printed(kernel, code) == "7"


async def test_huge_outputs_are_cut_before_they_travel(kernel: Kernel) -> None:
    sizes: list[int] = []

    class Measured(Outputs):
        def receive(self, kind: str, content: Output) -> None:
            sizes.append(len(str(content)))
            super().receive(kind, content)

    outputs = Measured()
    code = """
from IPython.display import HTML
print('a' + 'x' * 10**7 + 'z'); display({'text/html': 'x' * 10**7}, raw=True); HTML('x' * 10**7)"""
    await kernel.execute(code, outputs)
    assert re.fullmatch(
        r"ax+\n.*left out.*\nx+z\n(.*10,000,0\d\d bytes left out.*){2}", text(outputs)
    )
    assert max(sizes) < 100_000


async def test_an_interrupt_keeps_output_and_state(kernel: Kernel, far_folder: Path) -> None:
    code = "import time\nkept = 1\nprint('so far')\nopen('.began', 'w').close()\ntime.sleep(600)"
    running = asyncio.create_task(run(kernel, code))
    await until((far_folder / ".began").exists)
    await kernel.interrupt()
    outputs = await running
    assert outputs.error and outputs.error.name == "KeyboardInterrupt"
    assert text(outputs).startswith("so far\n")
    assert await printed(kernel, "kept") == "1"


async def test_files_go_there_and_come_back(kernel: Kernel, folder: Path) -> None:
    content, transfer = os.urandom(11 * 2**20), Transfer(kernel, folder)
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data" / "größe 1.bin").write_bytes(content)
    (folder / "data" / "empty").touch()
    await transfer.push(["data/größe 1.bin", "data/empty"])
    code = """
from pathlib import Path
Path('out/deep').mkdir(parents=True)
Path('out/deep/reversed.bin').write_bytes(Path('data/größe 1.bin').read_bytes()[::-1])
Path('out/empty').write_bytes(Path('data/empty').read_bytes())"""
    await printed(kernel, code)
    made = [] if kernel.is_local else ["out/deep/reversed.bin", "out/empty"]
    assert await transfer.pull() == made
    assert (folder / "out/deep/reversed.bin").read_bytes() == content[::-1]
    assert (folder / "out/empty").read_bytes() == b""
    assert await transfer.pull() == []


async def test_a_loop_that_ignores_the_interrupt_counts_as_dead(
    kernel: Kernel, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(probe, "GRACE_SECONDS", 0.2)
    await printed(kernel, DEAFEN)
    with pytest.raises(KernelDied, match="ignored the interrupt"):
        await execute_within(kernel, "while True: time.sleep(1)", Outputs(), 0.2)
    await kernel.restart()
    assert await failure(kernel, "signal") == "NameError"


async def test_a_death_is_noticed_and_a_restart_mends_it(kernel: Kernel, kind: str) -> None:
    # The reference backend never tells, so there only the time-out can.
    seconds = 0.2 if kind == "reference" else 120
    await printed(kernel, DEAFEN)
    with pytest.raises(KernelDied) as death, pytest.MonkeyPatch.context() as patch:
        patch.setattr(probe, "GRACE_SECONDS", 0.2)
        await execute_within(kernel, "import os; os._exit(3)", Outputs(), seconds)
    cause = {"jupyter": "the kernel died", "reference": "ignored"}.get(kind, "exited with code 3")
    assert cause in str(death.value)
    assert death.value.by_cell == (kind != "jupyter")
    await kernel.restart()
    assert await printed(kernel, "1 + 1") == "2"
