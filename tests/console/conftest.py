import re

import pytest
from fastapi.testclient import TestClient

from moodtide.console.accounts import Accounts, Token
from moodtide.console.app import create_app
from moodtide.engine.runtime import Runtime
from moodtide.records import Role


class Visitor(TestClient):
    def submit(self, path, **fields):
        token = re.search(r'name="csrftoken" value="(.*?)"', self.get("/sign-in").text)[1]
        return self.post(path, data=fields | {"csrftoken": token})


@pytest.fixture
def runtime(monitor):
    runtime = Runtime(monitor.settings)
    yield runtime
    runtime.close()


@pytest.fixture
def visit_as(runtime):
    """A signed-in visitor with the role, or a stranger."""
    app, accounts = create_app(runtime), Accounts(runtime)

    def visitor(role=None, name=None):
        client = Visitor(app)
        if role:
            client.get("/welcome", params={"token": accounts.add(name or role, Role(role))})
            client.api_token = accounts.issue(name or role, Token.API)
        return client

    return visitor
