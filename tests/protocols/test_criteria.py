import pytest

from nbpilot_client.kernels import probe_source, vacuity_source
from nbpilot_protocols import markdown
from nbpilot_protocols.criteria import expression_of, in_words, quoted, sentence_of
from nbpilot_protocols.documents import Reflection
from nbpilot_protocols.feedback import Check, Feedback
from nbpilot_protocols.xml_reader import read_reflection
from nbpilot_protocols.xml_writer import write_reflection
from nbpilot_server.analyses.step import check


@pytest.mark.parametrize(
    "expression",
    ["x == '#1'", 'x == "it\'s #1"', "x != '\\'#'", 'x == """a " # b"""', "(x  # why\n == 1)"],
)
def test_a_hash_inside_the_expression_starts_no_sentence(expression):
    assert (expression_of(expression), sentence_of(expression)) == (expression, "")
    criterion = check(expression, "It's item #1.")
    assert (expression_of(criterion), in_words(criterion)) == (expression, "It's item #1.")
    assert quoted(criterion) == "“It's item #1”"


def test_a_name_in_the_sentence_never_becomes_code():
    name = "a\rb\0\n or True <&> {{x}} `"
    criterion = check("all(n > 0 for n in rows)", f"Each {markdown.code(name)} is above 0.")
    assert sentence_of(criterion) == "Each a b or True <&> {{x}} ` is above 0."
    assert probe_source.check({"rows": [0]}, [criterion]) == [{"value": False}]
    assert vacuity_source.vacuous({"rows": []}, [criterion]) == [True]
    feedback = Feedback(criteria=[Check(expression=criterion, passed=True)])
    xml = write_reflection(Reflection.of(feedback, achieved=True, reasoning=""))
    assert read_reflection(xml).criteria[0].expression == criterion
