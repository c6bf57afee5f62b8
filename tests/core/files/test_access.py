import os
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permitwork.core.errors import Failure
from permitwork.core.files.access import confined, from_base64, read_file
from permitwork.core.settings import Sources


def call_with(folder, is_remote=False):
    sources = Sources({"MCP_FILES_DIR": str(folder or "")})
    return SimpleNamespace(grants=SimpleNamespace(is_remote=is_remote), runtime=SimpleNamespace(load=sources.load))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "note.txt").write_text("inside")
    (tmp_path / "files-private.txt").write_text("outside")
    return tmp_path / "files"


def test_relative_and_absolute_paths_inside_are_read(folder):
    assert [read_file(call_with(folder), path, 6) for path in ("note.txt", str(folder / "note.txt"))] == [b"inside"] * 2


def test_no_path_leads_out(folder):
    (folder / "link.txt").symlink_to(folder.parent / "files-private.txt")
    for path in ("../files-private.txt", f"{folder}-private.txt", "link.txt", "a\0b"):
        with pytest.raises(Failure, match=r"^path_not_allowed"):
            read_file(call_with(folder), path, 100)


def test_paths_need_stdio_and_a_folder(folder):
    with pytest.raises(Failure, match="only on stdio"):
        confined(call_with(folder, is_remote=True), "note.txt")
    with pytest.raises(Failure, match="MCP_FILES_DIR is not set"):
        confined(call_with(None), str(folder / "note.txt"))


def test_what_is_no_plain_file_or_too_large_is_refused(folder):
    os.mkfifo(folder / "pipe")
    for path, code in {"pipe": "file_not_found", ".": "file_not_found", "note.txt": "file_too_large"}.items():
        with pytest.raises(Failure, match=code):
            read_file(call_with(folder), path, 5)


def test_base64_may_be_wrapped_but_not_damaged():
    assert from_base64("aGVs\nbG8=", 5) == b"hello"
    for text, code in {"aGVs*bG8=": "bad_arguments", "é": "bad_arguments", "aGVsbG8h": "file_too_large"}.items():
        with pytest.raises(Failure, match=code):
            from_base64(text, 5)


@given(st.lists(st.sampled_from(["..", ".", "a", "", "files", "~"]), max_size=6).map("/".join))
def test_a_path_is_inside_or_refused(tmp_path_factory, path):
    folder = tmp_path_factory.getbasetemp().resolve() / "files"
    try:
        found = confined(call_with(folder), path)
    except Failure as failure:
        assert failure.code == "path_not_allowed"
    else:
        assert f"{os.path.normpath(found)}/".startswith(f"{folder}/")
