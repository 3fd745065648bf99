"""Guards the imports that steps defer until they need scipy, scikit-learn, pandas or joblib."""

import threading

# dbt runs models on several threads. Two that enter one package at different submodules can deadlock.
IMPORT_LOCK = threading.RLock()
