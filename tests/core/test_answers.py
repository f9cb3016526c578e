from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadkeep.core.answers import Unclear, read_answer, read_date

BOOL, WHOLE, NUMBER = ({"type": kind} for kind in ("boolean", "integer", "number"))
FLIGHTS = {"enum": ["TAP 07:05, €120", "Ryanair 13:40, €89", "TAP 18:30, €140"]}
FORM = {"properties": {"city": {"type": "string"}, "pets": BOOL, "age": {"anyOf": [WHOLE, {"type": "null"}]}}}


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        *[(BOOL, text, True) for text in ("Yes please", "y", "OK, go ahead!", "yes, thanks.", "Yes, please do")],
        *[(BOOL, text, False) for text in ("No thanks", "nope", "don’t", "do not")],
        *[(FLIGHTS, text, "Ryanair 13:40, €89") for text in ("2", "the second one", "ryanair", "13:40", "option 2")],
        ({"enum": [4, 2, 1]}, "1", 1),
        ({"enum": ["yes", "no"]}, "Yes please", "yes"),
        (WHOLE, "I'm 30", 30),
        (WHOLE, "1,200", 1200),
        (WHOLE, "three nights", 3),
        (NUMBER, "€12.50", 12.5),
        (FORM, "City: Porto\n\npets: no\nage: 7", {"city": "Porto", "pets": False, "age": 7}),
        (FORM, {"city": "Porto", "age": ""}, {"city": "Porto"}),
    ],
)
def test_text_is_read_as_people_type_it(schema, text, value):
    assert read_answer(schema, text) == value


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        *[(BOOL, text) for text in ("", "maybe", "yes?", "yes but cheaper", "not sure", "yes no", "ok 🤔", "please")],
        *[(FLIGHTS, text) for text in ("TAP", "4", "0", "not ryanair", "the", "1 or 2")],
        ({"enum": ["Do not send", "Go ahead"]}, "send"),
        ({"enum": ["Delete my account", "Keep it"]}, "my account"),
        ({"enum": ["3 nights", "5 nights"]}, "2"),
        ({"enum": ["Economy", "First class"]}, "first"),
        *[(WHOLE, text) for text in ("x", "1.5", "book 2 flights", "9" * 5000)],
        (NUMBER, "1,5"),
        (FORM, "a hotel please"),
    ],
)
def test_what_is_unclear_is_not_guessed(schema, text):
    with pytest.raises(Unclear):
        read_answer(schema, text)


@given(st.text(), st.sampled_from(["not", "no", "don't", "never", "wait", "?"]))
def test_text_with_a_doubt_in_it_is_never_consent(text, doubt):
    try:
        answer = read_answer(BOOL, f"{text} {doubt} yes")
    except Unclear:
        answer = None
    assert answer is not True


def test_dates():
    today = date(2027, 3, 10)
    for text, day in {"2027-04-05": (4, 5), "5 April": (4, 5), "on Friday": (3, 12), "25/03/2027": (3, 25)}.items():
        assert read_date(text, today) == date(2027, *day)
    assert read_date("January 2", today) == date(2028, 1, 2)
    for text in ("01/02/2027", "March", "5", "10:30", "soon", ""):
        with pytest.raises(Unclear):
            read_date(text, today)
