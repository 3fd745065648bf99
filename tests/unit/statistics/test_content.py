"""Content drift in text and embeddings: validity with no shift, power, and the words that may be shown."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.linear_model import RidgeClassifier

from driftline.statistics.content import (
    MIN_CONTENT_EFFECT,
    RIDGE_PENALTY,
    RIDGE_TOLERANCE,
    ContentShift,
    compare_embeddings,
    compare_texts,
    fit_balanced_ridge,
)
from driftline.statistics.tokens import find_typical_words

ALPHA = 0.002
VOCABULARY = ["".join(letters) for letters in product("bdgkmprs", "aeiou", "lnt", "aeiou")]
NEW_VOCABULARY = [f"{word}z" for word in VOCABULARY[:20]]


def draw_texts(random, row_count, vocabulary=VOCABULARY, separator=" "):
    return [separator.join(words) for words in random.choice(vocabulary, (row_count, 8))]


def draw_embeddings(random, row_count, new_share=0.0):
    vectors = random.normal(size=(row_count, 16))
    vectors[: round(new_share * row_count), :4] += 6
    return vectors


def is_alert(shift):
    return shift.p_value < ALPHA and shift.effect > MIN_CONTENT_EFFECT


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_detects_a_new_topic_in_5_percent_of_texts(random):
    production = draw_texts(random, 950) + draw_texts(random, 50, NEW_VOCABULARY)
    shift = compare_texts(draw_texts(random, 1000), production)
    assert is_alert(shift)
    assert len(shift.words) == 5
    assert set(shift.words) <= set(NEW_VOCABULARY)


def test_detects_a_new_topic_in_a_script_without_spaces(random):
    characters = [chr(0x4E00 + offset) for offset in range(300)]
    new_texts = draw_texts(random, 60, ["天气", "下雨", "气温", "多云"], "")
    shift = compare_texts(
        draw_texts(random, 300, characters, ""), draw_texts(random, 240, characters, "") + new_texts
    )
    assert is_alert(shift)
    assert "天气" in shift.words


@pytest.mark.parametrize("new_share", [0.05, 0.25, 1.0])
def test_effect_estimates_the_share_of_a_separate_cluster(random, new_share):
    shift = compare_embeddings(draw_embeddings(random, 1000), draw_embeddings(random, 1000, new_share))
    assert is_alert(shift)
    assert shift.effect == pytest.approx(new_share, rel=0.1, abs=0.025)
    assert shift.auc == pytest.approx(0.5 + new_share / 2, abs=0.04)


def test_detects_a_complete_change_in_30_rows(random):
    assert is_alert(compare_embeddings(draw_embeddings(random, 30), draw_embeddings(random, 30, 1)))


@pytest.mark.ci
@pytest.mark.parametrize("copy_counts", [(1, 1), (3, 3), (1, 10)])
def test_p_value_is_valid_with_duplicated_rows(random, copy_counts):
    p_values = []
    for _ in range(40):
        sides = [draw_embeddings(random, 60 // count).repeat(count, axis=0) for count in copy_counts]
        p_values.append(compare_embeddings(*sides).p_value)
    assert min(p_values) > ALPHA
    assert np.mean(np.array(p_values) < 0.1) <= 0.2


def test_frequent_texts_on_both_sides_are_no_shift(random):
    texts, weights = draw_texts(random, 300), 1 / np.arange(1, 301)
    for _ in range(10):
        reference, production = random.choice(texts, (2, 300), p=weights / weights.sum()).tolist()
        shift = compare_texts(reference, production)
        assert not is_alert(shift)


def test_equal_samples_have_no_shift(random):
    texts = draw_texts(random, 100)
    assert compare_texts(texts, texts) == ContentShift(auc=0.5, p_value=1, effect=0)


def test_text_result_does_not_depend_on_row_order(random):
    reference = draw_texts(random, 100) * 2
    production = draw_texts(random, 150) + draw_texts(random, 50, NEW_VOCABULARY)
    assert compare_texts(reference, production) == compare_texts(reference[::-1], sorted(production))


def test_embedding_result_does_not_depend_on_row_order_or_memory_layout(random):
    reference, production = draw_embeddings(random, 100), draw_embeddings(random, 100, 0.2)
    shuffled = [np.asfortranarray(random.permutation(side)) for side in (reference, production)]
    assert compare_embeddings(*shuffled) == compare_embeddings(reference, production)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_embeddings_may_have_any_finite_scale(random, scale):
    reference, production = draw_embeddings(random, 60), draw_embeddings(random, 60, 1)
    assert is_alert(compare_embeddings(scale * reference, scale * production))


@pytest.mark.parametrize("width", [1, 4096])
def test_embeddings_may_have_any_supported_width(random, width):
    assert is_alert(compare_embeddings(random.normal(size=(40, width)), random.normal(5, size=(40, width))))


@pytest.mark.parametrize(
    ("reference", "production"),
    [([], []), ([], VOCABULARY), (["yes", "no"] * 50, [""] * 100), (VOCABULARY[:10], VOCABULARY[10:20])],
)
def test_too_few_distinct_texts_give_none(reference, production):
    assert compare_texts(reference, production) is None


@pytest.mark.parametrize("shape", [(0, 8), (100, 0), (100, 8)])
def test_too_few_distinct_embeddings_give_none(shape):
    assert compare_embeddings(np.zeros(shape), np.zeros(shape)) is None


@pytest.mark.parametrize("texts", [VOCABULARY[:100], ["-" * length + "\ud800" for length in range(100)]])
def test_texts_without_shared_tokens_are_no_shift(texts):
    assert compare_texts(texts[:50], texts[50:]) == ContentShift(auc=0.5, p_value=1, effect=0)


def test_words_are_empty_without_a_shift(random):
    assert compare_texts(draw_texts(random, 500), draw_texts(random, 500)).words == ()


@pytest.mark.parametrize(
    "private_text",
    [
        "jane.doe@example.com",
        "https://example.com/jane?q=doe",
        "example.com",
        "AB-1234",
        "4e5",
        "张三@例子.中国",
    ],
)
def test_words_exclude_addresses_and_numbers(private_text):
    production = {f"refund, {private_text} {index}" for index in range(50)}
    assert find_typical_words({str(index) for index in range(50)}, production) == ("refund",)


def test_words_must_occur_in_10_distinct_texts(random):
    production = [f"refund {index}" for index in range(100)] + [
        f"late late {index}" for index in range(9)
    ] * 25
    assert compare_texts(draw_texts(random, 200), production).words == ("refund",)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zqxberg refused the refund", {"refused", "the", "refund"}),
        ("kowalczyk raised the price", {"raised", "the", "price"}),
        ("KOWALCZYK RAISED THE PRICE", {"raised", "the", "price"}),
        ("王伟，退款", {"退款"}),  # noqa: RUF001
    ],
)
def test_words_exclude_personal_names(text, expected):
    production = {f"{text} {index}" for index in range(50)}
    assert set(find_typical_words({str(index) for index in range(50)}, production)) == expected


def test_importing_the_step_does_not_load_scipy_or_sklearn():
    code = "import sys, driftline.steps.content; print({'scipy', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("production_share", [0.5, 0.1])
def test_the_ridge_classifier_is_that_of_scikit_learn(production_share):
    random = np.random.default_rng(0)
    features = random_array((400, 60), density=0.2, format="csr", dtype=np.float32, rng=random)
    labels = np.where(random.random(400) < production_share + features[:, 0].toarray() / 2, 1, -1)
    expected = RidgeClassifier(RIDGE_PENALTY, class_weight="balanced", solver="lsqr", tol=RIDGE_TOLERANCE)
    expected.fit(features, labels)
    coefficients, intercept = fit_balanced_ridge(features, labels)
    assert features @ coefficients + intercept == pytest.approx(
        expected.decision_function(features), abs=1e-5
    )
