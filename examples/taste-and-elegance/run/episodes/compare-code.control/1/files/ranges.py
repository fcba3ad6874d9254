from itertools import groupby


def ranges(pages):
    runs = groupby(enumerate(sorted(set(pages))), lambda pair: pair[1] - pair[0])
    groups = ([page for _, page in run] for _, run in runs)
    return [(group[0], group[-1]) for group in groups]
