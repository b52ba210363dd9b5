import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbpilot_protocols.documents import OutputsTracked, Reflection
from nbpilot_protocols.feedback import Check
from nbpilot_protocols.observation import Artifact
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError
from nbpilot_protocols.xml_reader import read_document, read_reflection
from nbpilot_protocols.xml_writer import write_reflection

characters = st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("<>&\"'\n")
words = st.text(characters).map(str.strip)
names = words.filter(bool)
reflections = st.builds(
    Reflection,
    complete=st.booleans(),
    next_state=st.none() | st.sampled_from(State),
    reasoning=words,
    artifacts=st.lists(
        st.builds(Artifact, name=names, description=words), unique_by=lambda a: a.name, max_size=3
    ),
    criteria=st.lists(st.builds(Check, expression=words, passed=st.booleans(), error=st.none())),
    variables=st.dictionaries(names, st.text(characters), max_size=3),
    outputs=st.none() | st.builds(OutputsTracked, produced=st.lists(names, max_size=3)),
)


def holding(variable):
    return (
        '<reflection current_step_is_complete="false"><context_for_next><variables_produced>'
        f"{variable}</variables_produced></context_for_next></reflection>"
    )


@given(reflections)
def test_a_reflection_survives_the_round_trip(reflection):
    assert read_reflection(write_reflection(reflection)).wire() == reflection.wire()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("x < 5 && y > 2 & z<=3", None),
        ("x<y", None),
        ("x<y and y>z", None),
        ("x <step and y> z, a<b or c=d>e", None),
        ("a List<int> and </b>", None),
        ("&nbsp;", None),
        ("<![CDATA[<step> & ]]>ok", "<step> & ok"),
        ("&quot;&#66;&lt;&amp;", '"B<&'),
        ("one <b>two</b><!-- no -->", "one two"),
    ],
)
def test_text_as_models_write_it(written, meant):
    reflection = read_reflection(holding(f'<variable name="v">{written}</variable>'))
    assert reflection.variables == {"v": meant or written}


@pytest.mark.parametrize("value", ["Q&A", "error < 3", "a<b>c", "&lt"])
def test_attributes_as_models_write_them(value):
    assert read_reflection(holding(f'<variable name="v" value="{value}"/>')).variables["v"] == value


@pytest.mark.parametrize(
    "attributes",
    ['id="s" title="t" optional', 'optional id="s"\ntitle="t"', "id=s optional=true title='t'"],
)
@pytest.mark.parametrize("end", ["/>", "><goal short>g</goal></stage>"])
def test_attributes_with_no_value_or_no_quotes(attributes, end):
    text = f"The plan <as you asked>: <stages draft><stage {attributes}{end}</stages>"
    [stage] = read_document(text).stages
    assert (stage.id, stage.title, stage.description) == ("s", "t", "g" * (end != "/>"))


def test_a_fence_a_declaration_and_prose_around_it_are_ignored():
    text = f"Here it is:\n```xml\n<?xml version='1.0' encoding='UTF-8'?>\n{holding('')}\n```\nDone."
    assert read_reflection(text).complete is False


def test_every_truncation_is_refused():
    text = holding('<variable name="v">a < b</variable>')
    for end in range(len(text)):
        with pytest.raises(ProtocolError):
            read_document(text[:end])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE r [<!ENTITY e "x">]>' + holding(""), "DTD"),
        ("<musing/>", "unknown root <musing>"),
        ("<reflection/>", "current_step_is_complete"),
        ('<reflection current_step_is_complete="maybe"/>', "maybe"),
        ("<reflection current_step_is_complete/>", "has nothing"),
        ('<stages><stage id="a" optional></stages>', "still open"),
        (holding("<variable>x</variable>"), "has no name"),
        (holding('<variable name="v">'), "still open"),
        (holding("") * 2, "goes on after"),
        ('<steps><step id="a"/><step id="a"/></steps>', "used twice"),
        ("<stages></stages>", "holds no <stage>"),
        ("<stages>" + "<a>" * 5000, "nested"),
        ("x" * 5_000_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(ProtocolError, match=cause):
        read_document(text)


@given(st.lists(st.sampled_from([*"<>&\"' /=a\0", "<a>", "</a>", "<![CDATA[", "]]>", "&#0;"])))
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(ProtocolError):
        text = holding(f'<variable name="v">{"".join(pieces)}</variable>')
        assert list(read_reflection(text).variables) == ["v"]


def test_stages_in_a_workflow_with_a_remaining_wrapper():
    text = '<workflow><stages><remaining><stage id="a"/></remaining></stages></workflow>'
    assert [stage.id for stage in read_document(text).stages] == ["a"]
