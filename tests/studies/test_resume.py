import errno
import shutil

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.studies import runner, store


def interrupt_at(cases):
    def progress(done, total):
        if done == cases:
            raise KeyboardInterrupt

    return progress


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.runs, second.runs, check_exact=True)
    pd.testing.assert_frame_equal(first.paths, second.paths, check_exact=True)
    assert first.summary == second.summary


def test_an_interrupted_and_extended_study_flies_each_case_once(brief, run, monkeypatch):
    whole, flown, fly_case = run(brief, "whole"), [], runner.fly_case
    monkeypatch.setattr(runner, "fly_case", lambda study, number: flown.append(number) or fly_case(study, number))
    with pytest.raises(KeyboardInterrupt):
        run(brief, progress=interrupt_at(2))
    run(brief | {"runs": 4})
    assert_same(run(brief), whole)
    assert_same(gcas.load_study_result(run(brief).folder), whole)
    assert flown == list(range(6))


def test_a_full_disk_loses_nothing(brief, run, monkeypatch):
    def write_half(table, path):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    run(brief | {"runs": 2})
    with monkeypatch.context() as patched:
        patched.setattr(store.pq, "write_table", write_half)
        with pytest.raises(OSError, match="No space"):
            run(brief)
    assert_same(run(brief), run(brief, "whole"))


def test_parts_left_by_a_crash_while_gathering_are_not_counted_twice(brief, run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(brief, progress=interrupt_at(2))
    shutil.copytree(tmp_path / "out/parts", tmp_path / "parts")
    run(brief | {"runs": 3})
    shutil.copytree(tmp_path / "parts", tmp_path / "out/parts")
    assert run(brief).runs["case"].tolist() == list(range(6))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"seed": 4}, "changed: seed"), ({"wind.from_deg": 9}, "changed: set"), ({"runs": 1}, "already holds 2 cases")],
)
def test_a_changed_study_is_refused(brief, run, change, message):
    before = run(brief | {"runs": 2})
    with pytest.raises(gcas.InputError, match=message):
        run(gcas.load_study(brief, change))
    assert gcas.load_study_result(before.folder).study == gcas.load_study(brief | {"runs": 2})


def test_a_changed_input_file_is_refused(brief, run, tmp_path):
    study = brief | {"runs": 1, "set": {"wind.draws_file": str(tmp_path / "air.npy")}}
    np.save(tmp_path / "air.npy", np.zeros((3, 5)))
    run(study)
    np.save(tmp_path / "air.npy", np.ones((3, 5)))
    with pytest.raises(gcas.InputError, match=r"the files of .*air\.npy"):
        run(study)


def test_a_file_that_changes_under_a_running_study_stops_it(brief, run, tmp_path):
    np.save(tmp_path / "air.npy", np.zeros((3, 5)))
    study = brief | {"runs": 2, "set": {"wind.draws_file": str(tmp_path / "air.npy")}}
    with pytest.raises(gcas.InputError, match="changed while the study was running"):
        run(study, progress=lambda done, total: np.save(tmp_path / "air.npy", np.ones((3, 5))))
    assert not any(tmp_path.glob("out/parts/*"))


def test_a_folder_has_one_writer_and_keeps_a_users_files(brief, run, tmp_path):
    with pytest.raises(gcas.InputError, match="another command is writing"):
        run(brief, progress=lambda done, total: run(brief))
    (tmp_path / "study.toml").write_text("# mine")
    with pytest.raises(gcas.InputError, match=r"already holds study\.toml"):
        run(brief, ".")
    assert (tmp_path / "study.toml").read_text() == "# mine"


def test_a_study_stops_at_the_first_check_with_a_narrow_interval(brief, run, monkeypatch):
    monkeypatch.setattr(runner, "STOP_CHECK_CASES", 3)
    # With no nuisance in n flights the interval ends at 1 - 0.025^(1/n): 0.46 for 6 and 0.34 for 9.
    study = brief | {"runs": 50, "stop": {"interval_width": 0.4, "measure": "nuisance"}}
    with pytest.raises(KeyboardInterrupt):
        run(study, progress=interrupt_at(4))
    for _ in range(2):
        summary = run(study).summary
        assert (summary["cases"], summary["stopped_early"]) == (9, True)
