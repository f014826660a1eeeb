"""Each stage of the lesson says what the check must list. That must take the whole stage."""

import re

import pytest

from demos.lessons.inside.own_engine import stages
from demos.prose import lesson_prose
from viz import check_engine

pytestmark = pytest.mark.usefixtures("few_graphs")

TEXT = lesson_prose("own-engine").path.read_text("utf-8")
STARTER = re.search(r"(?s)```python\n(.*?)```", TEXT)[1]
ANSWERS = re.findall(r"(?s)```python answer\n(.*?)```", TEXT)
GOALS = [set(re.findall("`(.*?)`", g)) for g in re.findall(r"(?s)You are done when(.*?)\n\n", TEXT)]


def listed_as_right(*answers):
    exec(stages([STARTER, *answers])[-1], names := {})
    report = check_engine(names["Value"])
    return {*report.right, *report.right_alone}


@pytest.mark.parametrize("stage", range(4))
def test_a_stage_is_not_done_until_each_of_its_methods_is_written(stage):
    earlier, answer = ANSWERS[:stage], ANSWERS[stage]
    assert GOALS[stage] <= listed_as_right(*earlier, answer)
    for method in re.findall(r"(?ms)^    def .*?(?=^    def |\Z)", answer):
        assert not GOALS[stage] <= listed_as_right(*earlier, answer.replace(method, "")), method


def test_following_every_path_does_not_finish_stage_2():
    right = listed_as_right(ANSWERS[0].replace("self.grad = upstream", "self.grad += upstream"))
    assert "forks" in right and not GOALS[1] <= right
