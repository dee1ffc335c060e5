import hashlib
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from truegain.experiments import seeds as seeds_module
from truegain.experiments.seeds import Seeds, derive_seed

coordinates = st.lists(st.one_of(st.integers(-5, 5), st.text(alphabet='a,"1', max_size=3)), max_size=3)


def test_the_derivation_is_the_documented_one():
    digest = hashlib.sha256(b'["controls","grid",2,0.4]').hexdigest()
    assert derive_seed("controls", "grid", 2, 0.4) == int(digest[:16], 16) // 2


@given(coordinates, coordinates)
def test_seeds_are_equal_only_for_equal_coordinates(first, second):
    assert (derive_seed("study", *first) == derive_seed("study", *second)) == (first == second)


def test_a_seed_depends_on_its_namespace_and_not_on_the_order_of_asking():
    forward, backward = Seeds("study"), Seeds("study")
    assert [forward.seed(i) for i in range(5)] == [backward.seed(i) for i in np.arange(5)[::-1]][::-1]
    assert Seeds("other").seed(0) not in forward.labels


def test_the_same_coordinates_are_refused_a_second_time():
    seeds = Seeds("study")
    seeds.rng("run", 1)
    with pytest.raises(ValueError, match="would share"):
        seeds.seed("run", 1)


def test_a_collision_names_both_coordinates(monkeypatch):
    monkeypatch.setattr(seeds_module, "derive_seed", lambda *_: 7)
    seeds = Seeds("study")
    seeds.seed("a")
    with pytest.raises(ValueError, match=r'\["b"\] and \["a"\] would share'):
        seeds.seed("b")


def test_bad_coordinates_are_refused():
    with pytest.raises(ValueError, match="strings or numbers"):
        derive_seed("study", object())


def test_seeds_cannot_be_sent_to_a_worker():
    with pytest.raises(TypeError, match="integer seeds"):
        pickle.dumps(Seeds("study"))
