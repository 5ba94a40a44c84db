import errno
import json
import shutil

import numpy as np
import pandas as pd
import pytest

import gcas
from gcas.studies import runner, store
from gcas.studies.inputs import package_digest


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


def test_comments_in_the_stored_study_outlast_every_rerun(brief, run):
    folder = run(brief | {"runs": 1}).folder
    path = folder / "study.toml"
    path.write_text("# For the March review\n" + path.read_text().replace("runs = 1", "runs = 1  # too few"))
    run(folder)
    run(gcas.load_study(folder, {"runs": 2}))
    assert "# For the March review" in path.read_text()
    assert "runs = 2  # too few" in path.read_text()
    run(gcas.load_study(folder, {"require.nuisance": 0.1}))
    assert "# too few" in (folder / "study.kept-1.toml").read_text()


def test_a_replay_says_when_it_does_not_repeat_its_row(brief, run, command):
    result = run(brief | {"runs": 1})
    rows = result.runs.assign(min_clearance_m=123.0)
    rows.to_parquet(result.folder / "runs.parquet")
    replayed = command("study", result.folder, "--case", 0, "--json")
    assert "does not repeat its stored row (min_clearance_m was 123.0, now 4" in replayed.stderr
    assert set(json.loads(replayed.stdout)["runs"][0]["differs"]) == {"min_clearance_m"}


@pytest.mark.parametrize("name", ["runs.parquet", "paths/00000000.parquet"])
def test_a_truncated_table_is_named(brief, run, command, name):
    folder = run(brief | {"runs": 1}).folder
    (folder / name).write_bytes((folder / name).read_bytes()[:500])
    with pytest.raises(gcas.InputError, match=r"\.parquet: missing, truncated or damaged"):
        command("report", folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [("runs = " + "[" * 5000 + "]" * 5000, "nested"), ("runs = " + "9" * 5000, "too large")],
    ids=["deep", "huge"],
)
def test_a_file_that_python_cannot_hold_gets_a_message(tmp_path, text, message):
    (tmp_path / "odd.toml").write_text(f'scenario = "loop"\n{text}')
    with pytest.raises(gcas.InputError, match=message):
        gcas.load_study(tmp_path / "odd.toml")


def test_a_run_cannot_write_into_a_running_study(brief, run, tmp_path):
    def intrude(done, total):
        with pytest.raises(gcas.InputError, match=r"another command is writing|already holds a study"):
            gcas.simulate(brief["scenario"]).save(tmp_path / "out")

    run(brief | {"runs": 1}, progress=intrude)
    assert gcas.load_study_result(tmp_path / "out").summary["cases"] == 1


def test_the_digest_of_the_code_covers_a_file_in_any_place(tmp_path, monkeypatch):
    (tmp_path / "new" / "place").mkdir(parents=True)
    monkeypatch.setattr(gcas, "__file__", str(tmp_path / "__init__.py"))
    digests = set()
    for text in ("a = 1", "a = 2"):
        (tmp_path / "new" / "place" / "estimator.py").write_text(text)
        digests.add(package_digest.__wrapped__())
    assert len(digests) == 2
