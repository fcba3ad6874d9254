def split(cents, nights):
    """Share cents among people in proportion to the whole nights each stayed.

    Shares are rounded down, then the spare cents go to those who lost most
    by rounding, earliest in the list on a tie. A refund mirrors its bill.
    """
    if cents < 0:
        return [-share for share in split(-cents, nights)]
    total_nights = sum(nights)
    shares = [cents * stay // total_nights for stay in nights]
    remainders = [cents * stay % total_nights for stay in nights]
    spare_cents = cents - sum(shares)
    queue = sorted(range(len(nights)), key=lambda person: -remainders[person])
    for person in queue[:spare_cents]:
        shares[person] += 1
    return shares
