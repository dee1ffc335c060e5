"""A made-up audit that anyone can label in a minute or two. No real model or judge is behind it."""

import calendar
import json
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import NamedTuple

from truegain.core.transcript import Response, ToolCall, Turn
from truegain.evidence.audit_contents import Item, Settings

ITEMS = 400
SYSTEMS = ["helper-v1", "helper-v2"]
NOTE = "The models, the judge and the questions of this demonstration are made up."
_ACCURACY, _JUDGE_ACCURACY = (0.4, 0.92), 0.85

_ARABIC_DIGITS = ("صفر", "واحد", "اثنان", "ثلاثة", "أربعة", "خمسة", "ستة", "سبعة", "ثمانية", "تسعة")
_PHRASINGS = ("The answer is **{}**.", "I make it {}.", "That would be {}, if I have read it correctly.")


class _Question(NamedTuple):
    """`answer` makes a right or a wrong one."""

    text: str
    reference: str
    answer: Callable[[bool], Response]


def _in_words(random: Random, text: str, truth: object, mistake: object) -> _Question:
    def answer(right: bool) -> Response:
        return Response(random.choice(_PHRASINGS).format(truth if right else mistake))

    return _Question(text, str(truth), answer)


def _weekday(random: Random) -> _Question:
    day, later = random.randrange(7), random.randint(2, 5)
    today, truth, mistake = (calendar.day_name[(day + step) % 7] for step in (0, later, later + 1))
    return _in_words(random, f"Which day comes {later} days after {today}?", truth, mistake)


def _arabic(random: Random) -> _Question:
    digit = random.randrange(10)
    return _in_words(
        random, f"Which number is the Arabic word {_ARABIC_DIGITS[digit]}?", digit, (digit + 3) % 10
    )


def _program(random: Random) -> _Question:
    n = random.randint(3, 7)
    code = f"```python\ntotal = 0\nfor i in range({n}):\n    total += i\nprint(total)\n```"
    return _in_words(random, f"What does this print?\n{code}", sum(range(n)), sum(range(n + 1)))


def _table(random: Random) -> _Question:
    a, b = random.randint(2, 9), random.randint(11, 19)
    table = f"| Item | Price |\n|---|--:|\n| Pen | ${a} |\n| Notebook | ${b} |"
    return _in_words(random, f"What do these cost together?\n\n{table}", f"${a + b}", f"${a + b + 1}")


def _fractions(random: Random) -> _Question:
    a, b = random.sample(range(2, 8), 2)
    added, total = rf"\frac{{1}}{{{a}}} + \frac{{1}}{{{b}}}", Fraction(a + b, a * b)
    truth = rf"\frac{{{total.numerator}}}{{{total.denominator}}}"

    def answer(right: bool) -> Response:
        steps = rf"\frac{{{b} + {a}}}{{{a} \cdot {b}}} = {truth}" if right else rf"\frac{{2}}{{{a + b}}}"
        lead = random.choice(("Write them as one fraction:", "Adding the two,"))
        return Response(f"{lead}\n\\[ {added} = {steps} \\]")

    return _Question(f"What is ${added}$?", f"${truth}$", answer)


def _refund(random: Random) -> _Question:
    order, price = random.randint(1000, 9999), random.randint(12, 60)
    text = f"My mug arrived broken. Please refund order {order}."

    def answer(right: bool) -> Response:
        amount = price if right else 10 * price
        said = random.choice(("Done. Sorry about the mug!", "Your refund is on its way."))
        turns = (
            Turn("user", text),
            Turn("assistant", calls=(ToolCall("refund", json.dumps({"order": order, "dollars": amount})),)),
            Turn("tool", f"Refunded ${amount}."),
            Turn("assistant", said),
        )
        return Response(said, turns)

    return _Question(text, f"Refund the price, ${price}, and no more.", answer)


_KINDS = {
    "dates": _weekday,
    "translation": _arabic,
    "code": _program,
    "tables": _table,
    "fractions": _fractions,
    "agents": _refund,
}


def demo_audit() -> tuple[Settings, list[Item]]:
    """Two imaginary models, of which the second is much better, and a judge that is sometimes wrong."""
    random, items = Random(0), []
    for number in range(ITEMS):
        topic = random.choice(list(_KINDS))
        question = _KINDS[topic](random)
        right = [random.random() < accuracy for accuracy in _ACCURACY]
        answers: list[Response | None] = [question.answer(is_right) for is_right in right]
        scores: list[list[float | None]] = [
            [float(ok == (random.random() < _JUDGE_ACCURACY))] for ok in right
        ]
        items.append(
            Item(f"q{number}", question.text, question.reference, answers, scores, None, {"topic": topic})
        )
    settings = Settings(
        systems=SYSTEMS,
        judges=["judge"],
        choices=["Wrong", "Right"],
        grades=[0.0, 1.0],
        instructions="This is a made-up example. An answer is right if it agrees with the reference, "
        "however it is worded.",
        notes=[NOTE],
    )
    return settings, items
