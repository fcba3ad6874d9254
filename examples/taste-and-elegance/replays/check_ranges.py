from ranges import ranges

CASES = [
    ([], []),
    ([7], [(7, 7)]),
    ([5, 3, 4, 9], [(3, 5), (9, 9)]),
    ([3, 3, 4, 5, 5], [(3, 5)]),
    ([1, 1, 3], [(1, 1), (3, 3)]),
]
for pages, expected in CASES:
    found = [tuple(span) for span in ranges(iter(pages))]
    assert found == expected, f"a generator of {pages} gave {found}, not {expected}"
print(f"{len(CASES)} cases hold")
