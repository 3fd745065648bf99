"""A table with text, embeddings, JSON, a struct and times, and monitors that derive features from them."""

import json

import numpy as np
import pandas as pd

WORDS = {
    "food": ["bread", "cheese", "soup", "salad", "apple", "lemon", "pepper", "olive", "butter", "rice"],
    "cars": ["wheel", "brake", "motor", "clutch", "tyre", "diesel", "gear", "bumper", "piston", "lamp"],
}
DERIVED = {
    "unit_price": {"sql": "amount / quantity"},
    "payload.plan": None,
    "seats": {"sql": "payload.account.seats"},
    "created_at": "timestamp",
    "review": "text",
    "vector": "embedding",
}


def draw_chinese_reviews(seed, repeat_count=1):
    """Return reviews that consist of Chinese characters and one Latin word, `repeat_count` times."""
    rng = np.random.default_rng(seed)
    characters = list("质量很好物流快价格便宜不满意\U00020bb7")
    texts = ["".join(rng.choice(characters, rng.integers(8, 20))) + "ok " for _ in range(200)]
    return pd.DataFrame({"review": [text * repeat_count for text in texts]})


def draw_rich_rows(seed, row_count=600, other_topic_share=0.0):
    rng = np.random.default_rng(seed)
    is_other = rng.random(row_count) < other_topic_share
    at = pd.Timestamp("2024-03-31") + pd.to_timedelta(rng.integers(86400, size=row_count), "s")
    plans, seats = rng.choice(["free", "paid"], row_count), rng.integers(1, 30, row_count)
    return pd.DataFrame(
        {
            "at": at,
            "amount": rng.lognormal(3, 1, row_count),
            "quantity": rng.integers(1, 5, row_count),
            "payload": [
                json.dumps({"plan": plan, "account": {"seats": int(count)}})
                for plan, count in zip(plans, seats, strict=True)
            ],
            "created_at": at - pd.to_timedelta(rng.integers(10**7, size=row_count), "s"),
            "review": [
                " ".join(rng.choice(WORDS["cars" if other else "food"], rng.integers(5, 12)))
                for other in is_other
            ],
            "vector": list(
                rng.normal(size=(row_count, 16)) + 1.5 * is_other[:, None] * (-1) ** np.arange(16)
            ),
        }
    )
