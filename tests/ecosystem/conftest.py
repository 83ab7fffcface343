import pytest


@pytest.fixture
def one_torch_thread():
    """These networks are tiny, and more threads would only fight the other test workers."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
