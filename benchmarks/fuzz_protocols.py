"""Feeds mutated input to the XML reader, the state machine, and the NDJSON decoder.

    python benchmarks/fuzz_protocols.py [--seconds 180] [--seed 0]

Anything but a result or a ProtocolError is a fault, and so is a case that takes a second.
"""

import argparse
import json
import random
import time
from collections import Counter

from common import ROOT

import nbpilot_fsm as fsm
from nbpilot_protocols import ndjson
from nbpilot_protocols.actions import read_line
from nbpilot_protocols.shapes import read_state_file, rewrite_state_file
from nbpilot_protocols.wire import ProtocolError
from nbpilot_protocols.xml_reader import read_document

EXAMPLES = ROOT / "examples" / "states"
DOCUMENTS = [path.read_bytes() for path in sorted(EXAMPLES.glob("*.xml"))] + [
    b'<stage_reflection stage_is_complete="false"><decision><next_state>STEP_RUNNING</next_state>'
    b"</decision></stage_reflection>"
]
STREAM = (
    b'{"action": {"action": "add", "shot_type": "action", "content": "\xe6\x88\xbf = 1"}}\n'
    b'{"action": {"type": "exec", "codecell_id": "a"}}\n{"keep_alive": true}\n'
    b'{"error": {"status": "failed", "message": "m"}}\n{"done": {"usage": {"cost_usd": 1}}}\n'
)
PIECES = [
    *(bytes([byte]) for byte in b"<>&\"'/=\n\0\xff{}[],:"),
    *(b"<![CDATA[", b"]]>", b"<!--", b"<!DOCTYPE a>", b"&#0;", b"&#xD800;", b"\\ud800", b"<a "),
    *(b"true", b"false", b"null", b"1e999", b"STAGE_RUNNING", b"ERROR", b"<step id='a'/>", b"```"),
]


def mutated(data: bytes) -> bytes:
    for _ in range(random.choice([0, 1, 1, 2, 5])):
        start = random.randint(0, len(data))
        end = start + random.choice([0, 0, 1, 4, 20, 200])
        piece = random.choice([*PIECES, b"", data[start:end] * 2]) * random.choice([1, 1, 1, 3000])
        data = data[:start] + piece[:100_000] + data[end:]
    return data


def transitions() -> None:
    file = json.loads((EXAMPLES / "idle.json").read_text())
    done = random.randint(0, 4)
    for document in DOCUMENTS[:done]:
        file = applied(file, document)
    applied(file, mutated(random.choice([DOCUMENTS[done], random.choice(DOCUMENTS)])))


def applied(file: dict, document: bytes) -> dict:
    after = fsm.apply(read_state_file(file), read_document(document.decode(errors="replace")))
    return json.loads(json.dumps(rewrite_state_file(file, after), ensure_ascii=False).encode())


def stream() -> None:
    data, decoder = mutated(STREAM), ndjson.Decoder()
    size = random.choice([1, 7, 64, 4096]) * (1 + len(data) // 2000)
    for start in range(0, len(data), size):
        for value in decoder.feed(data[start : start + size]):
            read_line(value)
    for value in decoder.close():
        read_line(value)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="Of CPU, for each reader.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for case in (transitions, stream):
        random.seed(options.seed)
        outcomes, end = Counter(), time.process_time() + options.seconds
        while (began := time.process_time()) < end:
            try:
                case()
                outcomes["read"] += 1
            except ProtocolError:
                outcomes["refused"] += 1
            assert time.process_time() - began < 1, f"case {outcomes.total()} was slow"
        print(f"{case.__name__}: {outcomes.total():,} cases {dict(outcomes)}, no fault")
