"""ISO 8601 times, for engines whose own parser fails on malformed text, or guesses."""

_LEAP_YEAR = r"(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_MONTH_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"^ *(?!0000)(\d{{4}}-{_MONTH_DAY}|{_LEAP_YEAR}-02-29)"
_TIME = r"[T ]([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?"
# A real date with an optional time.
ISO_LOCAL_PATTERN = f"{_DATE}({_TIME})? *$"
# A real date and a time with an offset.
ISO_ZONED_PATTERN = rf"{_DATE}{_TIME} ?(Z|UTC|[+-](0\d|1[0-5])(:?[0-5]\d)?) *$"
