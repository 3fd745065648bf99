"""Numbers in messages."""

SIGNIFICANT_DIGITS = 3


def format_share(share: float) -> str:
    """Return a percentage, with a decimal where rounding would hide a rare event."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.095 else f"{share:.0%}"


def format_numbers(*numbers: float) -> list[str]:
    """Return the numbers with their whole part, and the fewest further digits that tell them apart."""
    for digits in range(SIGNIFICANT_DIGITS, 18):
        texts = [
            f"{each:,.0f}" if 10**digits <= abs(each) + 0.5 < 1e15 else f"{each:.{digits}g}"
            for each in numbers
        ]
        if len(set(texts)) == len(set(numbers)):
            break
    return texts
