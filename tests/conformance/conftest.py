"""Gives each test a new project, once for each client."""

from pathlib import Path

import pytest
from clients import CLIENTS, Client
from project import Project


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)


@pytest.fixture(params=CLIENTS, ids=lambda client: client.name)
def client(request: pytest.FixtureRequest, project: Project) -> Client:
    made: Client = request.param(project)
    return made
