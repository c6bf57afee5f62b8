import pytest

from tests.sandbox.maximo.caller import Caller


@pytest.fixture
def api(maximo):
    caller = Caller(maximo)
    with caller.http:
        yield caller
