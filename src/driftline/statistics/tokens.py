"""Tokenization of text in any script: hashed n-grams for the classifier, and words that may be displayed."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np

from driftline.privacy.rule import is_word_shown
from driftline.statistics.arrays import Ints

# Large enough that few of the n-grams in two samples collide.
HASH_BUCKET_COUNT = 2**20
MAX_WORD_COUNT = 5
# A longer run of letters is more likely a key or an identifier than a word.
MAX_WORD_LENGTH = 24
# A word's excess in production must be at least this many standard errors, which few reach by chance.
MIN_WORD_Z_SCORE = 2.0

# Scripts without spaces between words: Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
UNSPACED_RANGES = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED_RANGES}]")
_CJK_PUNCTUATION = re.compile("[\u3001\u3002\uff01\uff0c\uff1b\uff1f]")
_ENCLOSING_PUNCTUATION = ".,;:!?()[]{}\"'*\u00a1\u00ab\u00bb\u00bf\u2018\u2019\u201c\u201d\u2026\u300c\u300d"


class _SeparatorTable(dict[int, str]):
    """A `str.translate` table that puts spaces between tokens. Entries are computed on first use."""

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        category = unicodedata.category(character)
        if category == "So" or _UNSPACED_CHARACTER.match(character):
            self[code_point] = f" {character} "
        else:
            self[code_point] = character if category[0] in "LMN" else " "
        return self[code_point]


def hash_ngrams(texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Return the text index and the hash bucket of every unigram and bigram in `texts`.

    A token is a run of letters and digits, or an emoji, or one character of a script without spaces.
    """
    table = _SeparatorTable()
    token_hashes = [
        np.fromiter(map(zlib.crc32, text.casefold().translate(table).encode().split()), np.int64)
        for text in texts
    ]
    text_indices = np.repeat(np.arange(len(texts)), [len(hashes) for hashes in token_hashes])
    unigrams = np.concatenate(token_hashes)
    is_same_text = text_indices[:-1] == text_indices[1:]
    bigrams = (unigrams[:-1] * 1_000_003 + unigrams[1:])[is_same_text]
    return (
        np.concatenate([text_indices, text_indices[1:][is_same_text]]),
        np.concatenate([unigrams, bigrams]) % HASH_BUCKET_COUNT,
    )


def find_typical_words(reference: set[str], production: set[str]) -> tuple[str, ...]:
    """Return the displayable words whose share of texts rose most significantly, in descending order."""
    reference_counts, production_counts = _count_words(reference), _count_words(production)
    uncapitalized_counts, z_scores = _count_words(production, keeps_capitals=True), {}
    for word, count in production_counts.items():
        if is_word_shown(word, uncapitalized_counts[word]):
            # The pooled two-proportion z-test, with one more reference text so that rare words rank lower.
            share = (count + reference_counts[word] + 1) / (len(reference) + len(production) + 2)
            variance = share * (1 - share) * (1 / len(reference) + 1 / len(production))
            excess = count / len(production) - (reference_counts[word] + 1) / len(reference)
            z_scores[word] = excess / variance**0.5
    words = sorted(z_scores, key=lambda word: (-z_scores[word], word))[:MAX_WORD_COUNT]
    return tuple(word for word in words if z_scores[word] >= MIN_WORD_Z_SCORE)


def _count_words(texts: set[str], keeps_capitals: bool = False) -> Counter[str]:
    """Return the number of `texts` that contain each displayable word, in lower case by default."""
    extract_words = cache(_extract_words)
    counts: Counter[str] = Counter()
    for text in texts:
        # In a text that is all capitals, they mark no name.
        keeps_case = keeps_capitals and not text.isupper()
        chunks = _CJK_PUNCTUATION.sub(" ", text if keeps_case else text.lower()).split()
        counts.update(set(chain.from_iterable(map(extract_words, chunks))))
    return counts


def _extract_words(chunk: str) -> tuple[str, ...]:
    """Return the displayable words in `chunk`, which contains no whitespace.

    A chunk with a digit, or with punctuation inside, has none. That excludes email addresses, URLs and paths.
    """
    word = chunk.strip(_ENCLOSING_PUNCTUATION)
    if not (word.isalpha() or all(unicodedata.category(character)[0] in "LM" for character in word)):
        return ()
    if _UNSPACED_CHARACTER.search(word):
        pairs = (first + second for first, second in pairwise(word))
        return tuple(pair for pair in pairs if pair.isalpha() and not _UNSPACED_CHARACTER.sub("", pair))
    return (word,) if 1 < len(word) <= MAX_WORD_LENGTH else ()
