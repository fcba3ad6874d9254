"""Choose the closed lists of words and of runs, by how widely authors use them."""

from collections import Counter
from importlib.resources import files
from itertools import pairwise

import numpy as np

from samehand.judges.offline import features, tokens
from samehand.judges.offline.lexicon import NAME_TAGS

WORDS = 3000
RUNS = {features.WORD_RUNS: 16000, features.SKELETON_RUNS: 3000, features.CHARACTER_RUNS: 11000}
# The same sample of every author, so that a prolific one does not choose the lists.
SAMPLE = 12
# Chinese words that the tagger takes for names are kept only if this share of authors uses them.
WIDESPREAD = 0.12
# Written with a capital, but not names. German nouns join them by their spread over authors.
CAPITALS = {
    "en": "i i'm i've i'd i'll mr mrs miss sir god",
    "de": "herr herrn frau gott",
    "fr": "m mme mlle monsieur madame dieu",
}
# Words that are also given names or surnames. With a capital they are always names.
NAME_LIKE = {
    "en": "will may mark bill buck rose grace hope brown white black green gray young long king "
    "frank jack rob sue pat art ray dawn joy faith rich page wood hill stone west north",
    "de": "ernst klein lang schwarz weiss braun roth rot jung gross frank wolf koch könig graf "
    "bauer berg stein mai kaiser fuchs vogel",
    "fr": "pierre rose blanche claire petit blanc grand ange aimé aimée désiré constant juste",
}


def sample(passages, size=SAMPLE):
    places = np.unique(np.linspace(0, len(passages) - 1, size).round().astype(int))
    return [passages[place] for place in places]


def choose_words(authors, lang):
    """The lexicon's arrays. `authors` is a list of lists of passages."""
    if lang == "zh":
        return _chinese_words(authors)
    plain, opening, capital = Counter(), Counter(), Counter()
    for passages in authors:
        found = [t for text in sample(passages) for t in ("¶", *tokens.western_tokens(text, lang))]
        uses = Counter(
            (token, tokens.mark_of(before) in (*tokens.SENTENCE_ENDS, '"', "—", ":"))
            for before, token in pairwise(found)
            if not tokens.mark_of(token)
        )
        for (token, first), times in uses.items():
            tally = plain if token.islower() else opening if first else capital
            tally[tokens.modern_spelling(token, lang)] += 1 + np.log(times)
    names = set(NAME_LIKE[lang].split())
    capitals = set(CAPITALS[lang].split())
    if lang == "de":
        capitals |= {
            word for word, spread in capital.items() if spread > 0.3 * len(authors)
        } - names
    spread = plain + Counter({word: capital[word] for word in capitals})
    words = [word for word, _ in spread.most_common(WORDS)]
    openers = [
        word
        for word, _ in plain.most_common(4 * WORDS)
        if word not in names and capital[word] <= max(opening[word], plain[word] / 10)
    ]
    return _arrays(words, openers, sorted(capitals), {})


def choose_runs(masked_authors, lang):
    """The keys of the most widely used runs of each kind, less those whose slot is taken."""
    keys, weights = [], []
    for passages in masked_authors:
        seen = [np.unique(features.run_keys(masked, lang)) for masked in sample(passages)]
        own, times = np.unique(np.concatenate(seen), return_counts=True)
        keys.append(own)
        weights.append(np.sqrt(times))
    keys, places, users = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    spread = np.bincount(places, np.concatenate(weights))
    chosen = []
    for kind, most in RUNS.items():
        fit = np.flatnonzero((keys & 3 == kind) & (users >= 3))
        chosen.append(keys[fit[np.argsort(-spread[fit], kind="stable")[:most]]])
    keys = np.concatenate(chosen)
    return keys[np.unique(features.slots(keys), return_index=True)[1]]


def _chinese_words(authors):
    table = files("opencc").joinpath("dictionary/TSCharacters.txt").read_text(encoding="utf-8")
    simplified = {ord(line[0]): ord(line.split()[1]) for line in table.splitlines()}
    # Forms that editions of one text differ in.
    simplified |= str.maketrans("著牠祇甚麽", "着它只什么")
    spread, users, tagged_as_name = Counter(), Counter(), set()
    for passages in authors:
        pairs = tokens.chinese_tokens("\n\n".join(sample(passages)), simplified)
        tagged_as_name |= {word for word, tag in pairs if tag in NAME_TAGS}
        for word, times in Counter(word for word, _ in pairs if not tokens.mark_of(word)).items():
            spread[word] += 1 + np.log(times)
            users[word] += 1
    least = max(3, WIDESPREAD * len(authors))
    words = [
        word
        for word, _ in spread.most_common()
        if users[word] >= (least if word in tagged_as_name else 3)
    ]
    return _arrays(words[:WORDS], [], [], simplified)


def _arrays(words, openers, capitals, simplified):
    return {
        "words": np.array(words, dtype=str),
        "openers": np.array(openers, dtype=str),
        "capitals": np.array(capitals, dtype=str),
        "simplified": np.array(sorted(simplified.items()), dtype=np.int32).reshape(-1, 2),
    }
