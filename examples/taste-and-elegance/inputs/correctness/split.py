def split(c, w):
    """Share c cents among people in proportion to the whole-number weights w."""
    s = [round(c * x / sum(w)) for x in w]
    s[-1] += c - sum(s)
    return s
