def pytest_configure(config):
    config.addinivalue_line("markers", "package: needs the Python package to be installed")
