"""The codes of bins and of special cells. `bin_order` in drift_distributions stores the bins' codes."""

DECILE_COUNT = 10
FIRST_DECILE, LAST_DECILE = 0, DECILE_COUNT - 1
DECILE_EDGES = range(1, DECILE_COUNT)
# A numeric feature's missing and unreadable values are counted, but are in no decile.
MISSING_NUMBER, UNREADABLE_NUMBER = -1, -2

# Codes from 1 are the reference's commonest categories, and then the window's largest other ones.
COMMON_CATEGORY_COUNT = 30
LISTED_CATEGORY_COUNT = COMMON_CATEGORY_COUNT + 10
OTHER_CATEGORIES = LISTED_CATEGORY_COUNT + 1
MISSING_CATEGORY = OTHER_CATEGORIES + 1

# A category's cell is a non-negative hash, which leaves these free.
ABSENT_CATEGORIES_CELL, MISSING_CATEGORY_CELL = -1, -2
