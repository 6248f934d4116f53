from torchlabs.workspace import copy_new_files


def test_new_files_are_copied_and_work_is_kept(tmp_path):
    release, work = tmp_path / "release", tmp_path / "work"
    for name in ("a/a.ipynb", "a/data/x.csv", "b/b.ipynb", "b/.ipynb_checkpoints/old.ipynb"):
        (release / name).parent.mkdir(parents=True, exist_ok=True)
        (release / name).write_text("released")
        (release / name).chmod(0o444)
    (work / "a").mkdir(parents=True)
    (work / "a/a.ipynb").write_text("my answers")

    assert copy_new_files(release, work) == [work / "a/data/x.csv", work / "b/b.ipynb"]
    assert (work / "a/a.ipynb").read_text() == "my answers"
    assert (work / "b/b.ipynb").read_text() == "released"
    assert (work / "b/b.ipynb").stat().st_mode & 0o200
    assert copy_new_files(release, work) == []
