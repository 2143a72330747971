import pytest
import torch


def pytest_addoption(parser):
    parser.addoption("--calls", type=int, default=200, help="random calls for each op")


def pytest_configure(config):
    # PyTorch warns of much that is tried here on purpose.
    config.addinivalue_line("filterwarnings", "ignore::UserWarning")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """With repeated indices, PyTorch's results depend on its number of threads."""
    torch.set_num_threads(1)
