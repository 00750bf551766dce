import dataclasses
import enum
import json
import random
import uuid
from datetime import date
from decimal import Decimal
from pathlib import Path

import pydantic
import pytest
from support import MISSING, WORKED, learn_typo, ledger

from hardwon import Call
from hardwon._plain import plain


@dataclasses.dataclass
class Login:
    user: str
    hint: str = dataclasses.field(repr=False)


class Order(pydantic.BaseModel):
    on: date
    pin: pydantic.SecretStr


class Hostile:
    def __str__(self):
        raise RuntimeError


def circular():
    value = [1]
    value.append(value)
    return value


def nested(depth, width=1):
    value = "leaf"
    for _ in range(depth):
        value = [value] * width
    return value


INPUTS = {
    "a dataclass": (Login("ada", "cat"), {"user": "ada"}),
    "a pydantic model": (Order(on=date(2025, 1, 2), pin="1234"), {"on": "2025-01-02", "pin": "**********"}),
    "a set": ({"b", "a", 3}, ["a", "b", 3]),
    "odd numbers": ([float("nan"), -float("inf"), 2**64, Decimal("1.50")], ["nan", "-inf", str(2**64), "1.50"]),
    "odd keys": ({1: None, (2, 3): True}, {"1": None, "[2, 3]": True}),
    "things with a text": (
        (Path("/a"), uuid.UUID(int=0), enum.Enum("Colour", {"RED": "red"}).RED),
        ["/a", str(uuid.UUID(int=0)), "red"],
    ),
    "things with none": ([object(), Hostile(), iter([1])], ["<object>", "<Hostile>", "<list_iterator>"]),
    "bytes": (b"", "[0 bytes e3b0c44298fc1c14]"),
    "a cycle": (circular(), [1, "[circular]"]),
    "nothing": (None, None),
}
HUGE = {
    "text": lambda: ["\U0001f600" * 1_000_000] * 50,
    "keys": lambda: {f"{n}\U0001f600" * 30_000: "\0" * 30_000 for n in range(50)},
    "depth": lambda: nested(5000),
    "sharing": lambda: nested(30, width=30),
    "length": lambda: range(10**12),
    "digits": lambda: 10**10_000,
    "a lone surrogate": lambda: "\ud800" * 30_000,
}


@pytest.mark.parametrize("name", INPUTS)
def test_an_input_is_stored_as_json(memory, tmp_path, name):
    value, expected = INPUTS[name]
    memory.record(Call("tool", value), WORKED)
    assert [event["call"]["input"] for event in ledger(memory, tmp_path)] == [expected]


@pytest.mark.parametrize("name", HUGE)
def test_no_input_is_past_the_servers_limits(memory, name):
    result = dataclasses.replace(MISSING, output="\U0001f600" * 1_000_000)
    assert memory.record(Call("tool", HUGE[name]()), result).verdict


def test_a_large_argument_does_not_hide_the_command_beside_it(memory):
    learn_typo(memory)
    assert memory.check(Call("shell", {"stdin": list(range(100_000)), "command": "pyhton a.py"})).action == "hold"


def test_long_texts_that_differ_in_the_middle_stay_different():
    assert plain(f"{'x' * 50_000}a{'x' * 50_000}") != plain(f"{'x' * 50_000}b{'x' * 50_000}")


def test_ordinary_json_is_left_as_it_is():
    choose = random.Random(7)

    def value(depth):
        leaves = [None, True, choose.randint(-(2**52), 2**52), choose.random(), chr(choose.randrange(0x11000)) * 3]
        children = [value(depth - 1) for _ in range(choose.randrange(4))] if depth else []
        return choose.choice([choose.choice(leaves), children, {f"k_{n}": child for n, child in enumerate(children)}])

    for _ in range(300):
        original = value(5)
        assert json.dumps(plain(original), sort_keys=True) == json.dumps(original, sort_keys=True)
