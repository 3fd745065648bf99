"""The content classifier's features, computed from both samples together without knowing a row's side.

A row's features are its own vector and its edges in a nearest-neighbour graph. A linear model on the edges
learns a small cluster of production rows from few examples, which one on the vectors alone does not.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, safe_sparse_dot

from driftline.statistics.arrays import Floats
from driftline.statistics.tokens import HASH_BUCKET_COUNT, hash_ngrams

# A NumPy array or a scipy sparse array, with one row per text or embedding.
type Matrix = Any

# Topics lie in the leading principal components, and the others mostly add noise.
COMPONENT_COUNT = 48
# About the size of the smallest cluster that can be significant. Tuned by benchmarks/content.py.
NEIGHBOUR_COUNT = 30
# In a small sample, more neighbours than this share of the rows would span several topics.
MAX_NEIGHBOUR_SHARE = 0.1
# The norm of a row's own vector relative to that of its edges. Tuned by benchmarks/content.py.
VECTOR_WEIGHT = 0.5
# Bounds the multiplications for the similarities of long texts, by ignoring their most frequent n-grams.
MAX_PRODUCT_COUNT = 30_000_000
# Rows of the similarity matrix that are in memory at once.
CHUNK_ROW_COUNT = 500


def build_text_features(texts: Sequence[str]) -> Matrix:
    """Return the graph edges and the TF-IDF vectors of the n-grams that occur in at least two `texts`."""
    text_indices, buckets = hash_ngrams(texts)
    coordinates = (buckets.astype(np.int32), text_indices.astype(np.int32))
    counts = csr_array((np.ones(len(buckets), np.float32), coordinates), (HASH_BUCKET_COUNT, len(texts)))
    text_counts = np.diff(counts.indptr).astype(np.int64)
    shared_buckets = np.flatnonzero(text_counts > 1)
    if not len(shared_buckets):
        return csr_array((len(texts), 1))
    shared_buckets = shared_buckets[np.argsort(text_counts[shared_buckets], kind="stable")]
    vectors = csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts[shared_buckets].T.tocsr()))
    product_counts = np.square(text_counts[shared_buckets]).cumsum()
    rare_count = max(1, int(product_counts.searchsorted(MAX_PRODUCT_COUNT)))
    return _join_features(_build_graph(vectors[:, :rare_count]), vectors)


def build_embedding_features(vectors: Floats) -> Matrix:
    """Return the graph edges and the leading principal components of `vectors`, which are not all equal."""
    # Scaled before and after centring, so that neither the mean nor a float32 overflows or underflows.
    vectors = vectors / np.abs(vectors).max()
    vectors -= vectors.mean(axis=0)
    vectors /= np.abs(vectors).max() or 1
    left, singular_values, _ = randomized_svd(
        vectors.astype(np.float32), min(COMPONENT_COUNT, *vectors.shape), n_iter=2, random_state=0
    )
    # Unit norms keep a few huge vectors from dominating. The norm has its own check in SQL.
    components = normalize(left * singular_values)
    return _join_features(_build_graph(components), csr_array(components))


def _build_graph(vectors: Matrix) -> Matrix:
    """Return the symmetric graph that links each row to those with the largest positive dot products."""
    row_count = vectors.shape[0]
    neighbour_count = min(NEIGHBOUR_COUNT, int(MAX_NEIGHBOUR_SHARE * row_count))
    transposed = vectors.T if isinstance(vectors, np.ndarray) else vectors.T.tocsr()
    neighbours, is_similar = [], []
    for start in range(0, row_count, CHUNK_ROW_COUNT):
        distances = safe_sparse_dot(-vectors[start : start + CHUNK_ROW_COUNT], transposed, dense_output=True)
        nearest = distances.argpartition(neighbour_count, axis=1)[:, :neighbour_count].astype(np.int32)
        neighbours.append(nearest.ravel())
        is_similar.append(np.take_along_axis(distances, nearest, axis=1).ravel() < 0)
    coordinates = (np.arange(row_count, dtype=np.int32).repeat(neighbour_count), np.concatenate(neighbours))
    graph = csr_array((np.concatenate(is_similar).astype(np.float32), coordinates), (row_count, row_count))
    return graph + graph.T


def _join_features(graph: Matrix, vectors: Matrix) -> Matrix:
    return hstack([csr_array(normalize(graph)), VECTOR_WEIGHT * vectors], format="csr")
