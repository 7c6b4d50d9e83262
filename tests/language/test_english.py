import pytest

from ontology_tools.language.english import plural_verb, verb


@pytest.mark.parametrize(
    ("relationship", "phrase"),
    [
        ("TREATED_AT", "are treated at"),
        ("ACTED_IN", "acted in"),
        ("PART_OF", "are part of"),
        ("hasClinic", "have"),
        ("IN_CLINIC", "are in"),
        ("SUPPLIES", "supply"),
        ("watches", "watch"),
    ],
)
def test_what_things_do_to_a_clinic(relationship, phrase):
    assert plural_verb(verb(relationship, "clinic")) == phrase
