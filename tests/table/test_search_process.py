import os
import time
from functools import partial

import pytest

from guinote_table.refusals import Refusal
from guinote_table.search_process import SearchProcess


def test_a_long_job_holds_up_no_other_and_a_dead_process_is_replaced():
    searches = SearchProcess()
    long = searches.submit(partial(time.sleep, 600))
    first = searches.submit(os.getpid).result(60)
    with pytest.raises(RuntimeError, match="ValueError"):
        searches.submit(partial(int, "x")).result(60)
    os.kill(first, 9)
    with pytest.raises(Refusal, match="busy"):
        long.result(60)
    assert searches.submit(os.getpid).result(60) not in (first, os.getpid())
    searches.close()
