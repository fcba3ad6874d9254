def ranges(pages):
    if not pages:
        return []
    pages = sorted(pages)
    found = []
    start = end = pages[0]
    for page in pages[1:]:
        if page > end + 1:
            found.append((start, end))
            start = page
        end = page
    found.append((start, end))
    return found
