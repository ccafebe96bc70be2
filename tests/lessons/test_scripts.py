"""A lesson runs a script of its own only if the user allows it."""

import pytest

LESSON = "# Mine\n\n## A run\n\n```hwperf\nrun {script}\n```\n"


@pytest.mark.parametrize("name", ["mine.py", "transpose.py"])
def test_a_lessons_script_runs_only_with_the_flag(cli, written, tmp_path, monkeypatch, name):
    """A file that has the shipped example's name gets no pass."""
    monkeypatch.chdir(tmp_path)
    mark = tmp_path / "ran"
    script = written(name, f"open({str(mark)!r}, 'w').close()\n")
    lesson = written("own.md", LESSON.format(script=script))
    refused = cli("lecture --lesson", lesson)
    assert refused.code != 0 and "--allow-scripts" in refused.err and not mark.exists()
    assert cli("lecture --allow-scripts --lesson", lesson).code == 0 and mark.exists()


def test_each_try_at_the_transpose_is_faster(cli):
    found = cli("run transpose.py --format json -- 1x256 8x16 64x64").rows
    first, second, third = (row["time_s"] for row in found)
    assert first > 2 * second > 2 * third
