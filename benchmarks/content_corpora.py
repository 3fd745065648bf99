"""Real texts by topic, from Debian's `wordnet-base` and `fortunes`, and their sentence embeddings.

Run as a script, in the `embedder` environment, it writes one `.npz` file per topic.
"""

import os
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
MAX_TOKEN_COUNT = 128
BATCH_SIZE = 32
# Enough for two disjoint samples of 2,000 rows, and for 25% of one.
BASE_TEXT_COUNT = 4200
NEW_TEXT_COUNT = 600
# The numbers of WordNet's lexicographer files, from lexnames(5WN).
WORDNET_FILE_NUMBERS = {
    "act": 4,
    "animal": 5,
    "artifact": 6,
    "body": 8,
    "cognition": 9,
    "communication": 10,
    "food": 13,
    "location": 15,
    "person": 18,
    "plant": 20,
    "possession": 21,
    "state": 26,
    "substance": 27,
}


@dataclass(frozen=True)
class Corpus:
    """The topics of the reference, and those that are mixed into production one at a time."""

    base_topics: tuple[str, ...]
    new_topics: tuple[str, ...]


CORPORA = {
    "tuning": Corpus(("act", "artifact", "location"), ("animal", "cognition", "food")),
    "definitions": Corpus(("communication", "person", "state", "substance"), ("body", "plant", "possession")),
    "quotations": Corpus(
        ("cookie", "definitions", "men-women", "people", "politics", "work"),
        ("computers", "science", "songs-poems"),
    ),
}


def read_topic(root_directory: Path, topic: str) -> list[str]:
    """Return the texts of a WordNet noun topic or a fortune file, from packages under `root_directory`."""
    if topic in WORDNET_FILE_NUMBERS:
        lines = (root_directory / "usr/share/wordnet/data.noun").read_text().splitlines()
        number = f"{WORDNET_FILE_NUMBERS[topic]:02}"
        texts = [line.partition(" | ")[2] for line in lines if line[0] != " " and line[9:11] == number]
    else:
        texts = re.split(r"\n%\n", (root_directory / "usr/share/games/fortunes" / topic).read_text())
    return sorted({" ".join(text.split())[:2000] for text in texts} - {""})


def embed_texts(texts: list[str]) -> np.ndarray:
    """Return the mean-pooled, normalized embeddings of `texts`, computed on one thread."""
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL_NAME, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL_NAME, "tokenizer.json")).compile()
    token_ids = [
        [int(token) for token in tokenizer.encode(text).ids if token][:MAX_TOKEN_COUNT] for text in texts
    ]
    order = np.argsort([len(ids) for ids in token_ids], kind="stable")
    batches = []
    for start in range(0, len(texts), BATCH_SIZE):
        rows = [token_ids[index] for index in order[start : start + BATCH_SIZE]]
        ids = np.array([row + [0] * (len(rows[-1]) - len(row)) for row in rows])
        mask = (ids > 0).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        batches.append((session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1))
    vectors = np.vstack(batches)[order.argsort()]
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def write_corpus(name: str, root_directory: Path, output_directory: Path) -> None:
    """Write a random sample of the base topics, and one of each new topic, unless the files exist."""
    corpus = CORPORA[name]
    base_texts = {text for topic in corpus.base_topics for text in read_topic(root_directory, topic)}
    samples = {"base": random.Random(0).sample(sorted(base_texts), BASE_TEXT_COUNT)}
    for topic in corpus.new_topics:
        new_texts = [text for text in read_topic(root_directory, topic) if text not in base_texts]
        samples[topic] = random.Random(0).sample(new_texts, NEW_TEXT_COUNT)
    output_directory.mkdir(parents=True, exist_ok=True)
    for topic, texts in samples.items():
        if not (path := output_directory / f"{name}.{topic}.npz").exists():
            np.savez_compressed(path, text=texts, embedding=embed_texts(texts))


if __name__ == "__main__":
    for corpus_name in sys.argv[3:]:
        write_corpus(corpus_name, Path(sys.argv[1]), Path(sys.argv[2]))
