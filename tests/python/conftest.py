def pytest_configure(config):
    # A test that expects one says so.
    config.addinivalue_line("filterwarnings", "error::zestpy.ZestWarning")
