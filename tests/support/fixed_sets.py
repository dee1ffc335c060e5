"""Fixed sets whose grades are known, and programs that answer for the people. NaN is "cannot tell"."""

from copy import deepcopy

import numpy as np

from truegain.auditing.elimination import Elimination
from truegain.auditing.fixed_set import FixedSet
from truegain.auditing.grades import GradeBook, Question
from truegain.auditing.set_contest import SetContest


def set_of(human, judged, known=False, same=None, seed=0, missing=False, random=False):
    human = np.asarray(human, float)
    low, high = (np.where(known, np.nan_to_num(human, nan=end), np.nan) for end in (0, 1))
    same = np.arange(len(human))[:, None] if same is None else same
    book = GradeBook(Question(0.05), low, high, *np.broadcast_arrays(missing, same, human)[:2])
    return FixedSet(book, np.asarray(judged, float)[..., None], seed, random=random)


def asking(fixed_set, alpha=0.05, **question):
    """A copy with a book of its own, so that one set can be audited many times."""
    fixed_set = deepcopy(fixed_set)
    fixed_set.book.question = Question(alpha, **question)
    return fixed_set


def answer(contest, human, row, systems=None):
    """Grade what a row lacks, and return those systems."""
    systems = contest.book.ungraded(systems or contest.systems, row)
    grades = {each: "cannot tell" if np.isnan(human[each][row]) else human[each][row] for each in systems}
    contest.book.record(row, grades, range(len(human)), row)
    contest.notice(row)
    return systems


def finished(contest, human):
    while rows := contest.next_rows(1):
        answer(contest, human, rows[0])
    return contest


def compared(fixed_set, human, *, to_the_end=False, **question):
    comparison = SetContest(asking(fixed_set, **question), 1)
    if to_the_end:
        comparison.go_on()
    return finished(comparison, human)


def raced(fixed_set, human, **question):
    return finished(Elimination(asking(fixed_set, **question)), human)


def right_or_wrong(accuracies, items, seed=0):
    """Grades with exactly these means, and a judge that is wrong on a tenth of them."""
    rng = np.random.default_rng(seed)
    human = np.array([rng.permutation(items) < round(share * items) for share in accuracies])
    return human.astype(float), (human ^ (rng.random(human.shape) < 0.1)).astype(float)
