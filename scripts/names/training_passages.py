"""The passages of training authors on which the weighing of capitalised words is fitted."""

import random

from training_texts import training_works

PASSAGES = {"en": 7, "de": 22, "fr": 18}


def passages(corpus, lang):
    """Yield each author, all their works, and the passages drawn from them."""
    for author, works in training_works(corpus, lang).items():
        chance, drawn = random.Random(author), []
        for _ in range(PASSAGES[lang]):
            work = chance.choice(works)
            start = work.find("\n\n", chance.randrange(max(1, len(work) - 4000))) + 1
            drawn.append(work[start : work.find(" ", start + 2400)])
        yield author, works, drawn
