"""Turns on the plugin that records evidence and writes the review."""

import pytest


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.import_plugin("physaudit.review.plugin")
