from ranges import ranges


def entry(term, mentions):
    """One line of a book's index. `mentions` has a (term, page) for every use of every term."""
    spans = ranges(page for word, page in mentions if word == term)
    pages = ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in spans)
    return f"{term}, {pages}" if pages else ""
