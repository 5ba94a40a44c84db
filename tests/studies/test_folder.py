import json
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gcas.core.errors import InputError
from gcas.core.folder import MANIFEST, ResultFolder


def write(path, text, names="ab", **options):
    folder = ResultFolder(path)
    with folder.writing(**options) as new:
        for name in names:
            (new / name).write_text(text)
    return folder


def contents(path):
    return {file.name: file.read_text() for file in path.glob("[!.]*") if file.name != MANIFEST}


def test_a_new_run_takes_away_every_file_of_the_last_and_none_of_the_users(tmp_path):
    write(tmp_path, "first")
    write(tmp_path, "first", "c", keep_others=True)
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, "second", "a")
    assert contents(tmp_path) == {"a": "second", "notes": "mine"}


def test_an_edited_result_is_set_aside(tmp_path):
    write(tmp_path, "first")
    (tmp_path / "a").write_text("edited")
    assert write(tmp_path, "second").set_aside == [tmp_path / "a.kept-1"]
    assert contents(tmp_path) == {"a": "second", "b": "second", "a.kept-1": "edited"}


def test_a_name_that_the_user_has_taken_is_refused(tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(InputError, match="already holds a,"):
        ResultFolder(tmp_path).require_room_for("ab")
    with pytest.raises(InputError, match="is a file"):
        ResultFolder(tmp_path / "a" / "inside").require_room_for("ab")


@pytest.mark.parametrize("failing_move", range(1, 9))
def test_an_interruption_at_any_move_mixes_nothing_and_is_undone(tmp_path, monkeypatch, failing_move):
    write(tmp_path, "first")
    replace, seen = Path.replace, []

    def interrupted(source, target):
        seen.append(set(contents(tmp_path).values()))
        if len(seen) == failing_move:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "second", "abc")
    assert all(len(runs) <= 1 for runs in seen)
    assert contents(tmp_path) == {"a": "first", "b": "first"}
    ResultFolder(tmp_path).require_room_for("ab")


def test_the_list_of_files_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path, "outside", "a")
    inner = write(tmp_path / "inner", "first").path
    checksum = json.loads((tmp_path / MANIFEST).read_text())["sha256"]["a"]
    (inner / MANIFEST).write_text(json.dumps({"sha256": {"../a": checksum}}))
    write(inner, "second")
    assert (tmp_path / "a").read_text() == "outside"


def test_writers_take_turns(tmp_path):
    writers = [Thread(target=write, args=(tmp_path, str(run), "abcdef")) for run in range(4)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert len(contents(tmp_path)) == 6
    assert len(set(contents(tmp_path).values())) == 1


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["user", "run", "report"]), st.sets(st.sampled_from("abc"))), max_size=6))
def test_nothing_that_the_user_wrote_is_ever_lost(steps):
    with TemporaryDirectory() as name:
        path, written = Path(name), set()
        for step, (who, names) in enumerate(steps):
            if who == "user":
                for name in names:
                    with (path / name).open("a") as file:
                        file.write(f"<{step}{name}>")
                    written.add(f"<{step}{name}>")
            else:
                write(path, "result", names, keep_others=who == "report")
        assert all(text in "".join(contents(path).values()) for text in written)
