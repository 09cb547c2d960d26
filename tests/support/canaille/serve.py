"""Runs in Canaille's environment: one process that holds its accounts in memory."""

import json
import sys

from canaille import create_app
from canaille.app import models
from flask import request


def serve(host, port, client, accounts):
    settings = {"DATABASE": "memory", "CAPTCHA_ENABLED": False, "JAVASCRIPT": False, "HTMX": False}
    app = create_app(
        {
            "SECRET_KEY": "only-for-tests",
            "SERVER_NAME": f"{host}:{port}",
            "PREFERRED_URL_SCHEME": "http",
            "CANAILLE": settings | {"LANGUAGE": "en"},
            "CANAILLE_OIDC": {},
        }
    )
    with app.app_context():
        for account in accounts:
            app.backend.save(models.User(**account))
        console = models.Client(
            **client,
            client_name="Countersign",
            grant_types=["authorization_code"],
            response_types=["code"],
            scope=["openid", "email", "profile"],
            token_endpoint_auth_method="client_secret_basic",
        )
        app.backend.save(console)
        console.audience = [console]  # or its tokens would have no `aud`
        app.backend.save(console)

    @app.before_request
    def forget_unredeemed_codes():
        """The memory backend matches any one filter, so it would give any code of the client's."""
        if request.path == "/oauth/authorize":
            for code in app.backend.query(models.AuthorizationCode):
                app.backend.delete(code)

    @app.after_request
    def excuse_missing_fonts(response):
        """Its style sheet names fonts that it does not ship, and a missing file fails a test."""
        is_missing = response.status_code == 404 and request.path.startswith("/static/")
        return app.response_class(status=204) if is_missing else response

    app.run(host, port)


if __name__ == "__main__":
    serve(**json.loads(sys.argv[1]))
