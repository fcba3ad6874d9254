from fractions import Fraction
from itertools import product

from split import split

count = 0
for cents, weights in product([0, 1, 2, 3, 5, 100, 101, 9999], product(range(4), repeat=4)):
    if not any(weights):
        continue
    shares = list(split(cents, list(weights)))
    where = f"split({cents}, {list(weights)}) gave {shares}"
    assert sum(shares) == cents, f"{where}: the total is wrong"
    for share, weight in zip(shares, weights, strict=True):
        assert abs(share - Fraction(cents * weight, sum(weights))) < 1, f"{where}: a cent out"
    refund = list(split(-cents, list(weights)))
    assert refund == [-share for share in shares], f"{where}, but its refund gave {refund}"
    count += 1
print(f"{count} bills and their refunds hold")
