"""Settings for the local Superset that serve.py starts."""

import logging

from flask import Flask, request

LOG_LEVEL = logging.ERROR

# Superset's default policy lets its pages fetch a tracking pixel. This one allows no other host.
TALISMAN_CONFIG = {
    "content_security_policy": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "blob:", "data:"],
        "worker-src": ["'self'", "blob:"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "script-src": ["'self'", "'strict-dynamic'"],
    },
    "content_security_policy_nonce_in": ["script-src"],
    "force_https": False,
    "session_cookie_secure": False,
}


def FLASK_APP_MUTATOR(app: Flask) -> None:
    """Drop the pages' usage events. A late response to the sign-in page's would sign the user out."""
    app.before_request_funcs.setdefault(None, []).insert(
        0, lambda: ("", 204) if request.path == "/superset/log/" else None
    )
