"""The one verdict on each monitor and on its model, which every gate, log and report reads."""
