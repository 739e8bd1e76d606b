import pytest

from guinote_agents import evaluate
from guinote_agents.arena.saved_results import FORMAT_VERSION
from guinote_agents.policy.tensor_file import read_tensors, write_tensors
from guinote_env import GuinoteError, Rules


def test_a_checkpoint_may_lack_an_option_but_an_unknown_one_is_refused(tmp_path):
    path = tmp_path / "results.eval"
    first = evaluate("random", "random", deals=2, checkpoint=path)
    header, arrays = read_tensors(path, "evaluation", FORMAT_VERSION)
    del header["open_cantes"]
    write_tensors(path, "evaluation", FORMAT_VERSION, header, arrays)
    with pytest.raises(GuinoteError, match="open_cantes False, not True"):
        evaluate("random", "random", Rules(open_cantes=True), deals=2, checkpoint=path)
    assert evaluate("random", "random", deals=2, checkpoint=path).per_deal() == first.per_deal()
    write_tensors(path, "evaluation", FORMAT_VERSION, header | {"later_rule": True}, arrays)
    with pytest.raises(GuinoteError, match=r"later_rule.*upgrade guinote"):
        evaluate("random", "random", deals=2, checkpoint=path)
