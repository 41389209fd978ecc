"""The phrases that texts hold: runs of up to three words, or of up to four Chinese or Japanese characters."""

import html
import re
from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

MOST_WORDS, MOST_CHARACTERS = 3, 4
MOST_PHRASES = 20_000  # the commonest
MARKUP = re.compile(
    r"<(script|style)\b[^<]*</\1>|</?[a-z!][^<>]*>|\b(?:https?://|www\.)[!-~]+|\b[\w.+-]{1,64}@\w+\.[\w.]+"
)
HAN, HIRAGANA, KATAKANA = "\u3400-\u9fff", "\u3040-\u309f", "\u30a0-\u30ff"
UNSPACED = re.compile(f"[{HAN}{HIRAGANA}{KATAKANA}]")
_LETTER = rf"[^\W{HAN}{HIRAGANA}{KATAKANA}]"
# A word, or any other character alone. A hyphen counts as a space, and other marks end a phrase.
TOKEN = re.compile(rf"{_LETTER}+(?:[\u0300-\u036f\u0900-\u0dff]+{_LETTER}*)*(?:'[a-z]+)?|[{KATAKANA}]+|[^ \t-]")
MEANINGFUL = {"amount", "back", "bill", "call", "empty", "fire", "interest", "move", "name", "system", "top"}
IDLE = {"did", "does", "doing", "got", "just", "like", "need", "want", "im", "dont"}  # which scikit-learn's list lacks
PARTICLES = {"up", "down", "in", "out", "off"}  # they may end a phrase, as in "top up"
IDLE_CHARACTERS = set("的了是我你他她它们这那吗呢吧啊也都很就和与在")


def find_phrases(texts: Iterable[str]) -> tuple[list[str], sparse.csr_array]:
    """The phrases that several texts hold, and which texts hold which. Links and HTML are no part of a text."""
    found = [[*TOKEN.findall(_plain(text)), "."] for text in texts]
    codes, tokens = pd.factorize(np.array(list(chain.from_iterable(found)), object))
    owners = np.repeat(np.arange(len(found)), [len(own) for own in found])
    is_word, is_unspaced, tells, opens, closes = np.array(_roles(tokens), bool).reshape(-1, 5).T
    is_single = np.array([len(token) == 1 for token in tokens], bool)

    held, spans = [], []
    starts = np.flatnonzero(opens[codes])
    runs = np.zeros(len(starts), np.int64)
    for length in range(1, MOST_CHARACTERS + 1):
        first, last = codes[starts], codes[starts + length - 1]
        going = is_word[last] & (is_unspaced[last] == is_unspaced[first]) & (is_unspaced[last] | (length <= MOST_WORDS))
        runs = pd.factorize(runs[going] * len(tokens) + last[going])[0]
        recurs = np.bincount(runs)[runs] > 1
        starts, runs, last = starts[going][recurs], runs[recurs], last[going][recurs]
        whole = closes[last] if length > 1 else tells[last] & ~is_single[last]
        _, examples, columns = np.unique(runs[whole], return_index=True, return_inverse=True)
        shape = len(found), len(examples)
        held.append(sparse.csc_array((np.ones(len(columns), bool), (owners[starts[whole]], columns)), shape))
        spans += [slice(start, start + length) for start in starts[whole][examples]]

    matrix = sparse.hstack(held, format="csc")
    counts = np.diff(matrix.indptr)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_PHRASES, (counts > 1).sum())])
    phrases = [("" if is_unspaced[codes[spans[at].start]] else " ").join(tokens[codes[spans[at]]]) for at in kept]
    return phrases, sparse.csr_array(matrix[:, kept], dtype=np.float32)


def is_within(short: str, long: str) -> bool:
    """Whether a phrase is part of another."""
    return short != long and (short in long if UNSPACED.match(short) else f" {short} " in f" {long} ")


def overlap(a: str, b: str) -> bool:
    """Whether two phrases share a word, in any of its forms."""
    return any(x == y or _same_stem(x, y) for x in TOKEN.findall(a) for y in TOKEN.findall(b))


def _plain(text: str) -> str:
    return MARKUP.sub(" . ", html.unescape(html.unescape(text)).lower()).replace("\u2019", "'").replace("\xa0", " ")


def _roles(tokens: Iterable[str]) -> list[tuple[bool, bool, bool, bool, bool]]:
    """Whether each is a word, is written without spaces, says something, may open a phrase, and may close one."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    idle, roles = (ENGLISH_STOP_WORDS - MEANINGFUL) | IDLE | IDLE_CHARACTERS, []
    for token in tokens:
        is_word, is_unspaced = token[0].isalpha(), bool(UNSPACED.match(token))
        is_idle = token in idle or "'" in token or (len(token) == 1 and not re.match(f"[{HAN}]", token))
        tells, denies = is_word and not is_idle, token in ("not", "no") or token.endswith("n't")
        roles.append((is_word, is_unspaced, tells, tells or denies, tells or token in PARTICLES))
    return roles


def _same_stem(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return len(short) >= 3 and len(long) - len(short) <= 4 and long.startswith(short[: max(3, len(short) - 1)])
