"""Downloads, data folders and their errors."""

import errno
import hashlib
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import zoo
from zoo.download import MIRRORS, addresses

IRIS = "https://archive.ics.uci.edu/static/public/53/data.csv"
TABLE = b"length,width,class\n5.1,3.5,setosa\n7.0,3.2,versicolor\n4.9,3.0,setosa\n"


def kept(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_nothing_is_downloaded_unasked(web):
    with pytest.raises(zoo.DatasetNotFoundError, match=r"iris.*download=True"):
        zoo.load("iris")
    assert not web.asked


def test_a_file_is_downloaded_once_and_is_then_at_hand(web):
    web.files[IRIS] = TABLE
    assert not zoo.at_hand("iris")
    first = zoo.load("iris", download=True)
    assert zoo.at_hand("iris")
    np.testing.assert_array_equal(zoo.load("iris").X, first.X)
    assert web.asked == [IRIS]


def test_a_data_folder_gives_the_same_rows_as_the_download_and_stops_downloads(web, tmp_path, monkeypatch):
    web.files[IRIS] = TABLE
    downloaded = zoo.load("iris", download=True)
    (tmp_path / "tabular/paper").mkdir(parents=True)
    pd.read_csv(kept(tmp_path)[0]).to_csv(tmp_path / "tabular/paper/iris.csv.gz", index=False)
    monkeypatch.setenv("AUTODV_DATA", str(tmp_path))
    np.testing.assert_array_equal(zoo.load("iris").X, downloaded.X)
    with pytest.raises(zoo.DatasetNotFoundError, match="data folder has no"):
        zoo.load("wine", download=True)
    assert web.asked == [IRIS]


def test_a_failed_download_names_the_address_and_the_cause():
    with pytest.raises(zoo.DatasetNotFoundError, match=rf"{IRIS} \(HTTP 404\)"):
        zoo.load("iris", download=True)


def test_a_download_that_is_always_cut_off_leaves_nothing_and_can_be_repeated(web, tmp_path):
    web.files[IRIS], web.faults[IRIS] = TABLE, ["cut off"] * 4
    with pytest.raises(zoo.DatasetNotFoundError, match=r"Could not download.*\(cut off\)"):
        zoo.load("iris", download=True)
    assert not kept(tmp_path)
    assert len(zoo.load("iris", download=True).X) == 3


def test_passing_faults_are_tried_again_after_ever_longer_pauses(web, tmp_path):
    web.files[IRIS], web.faults[IRIS] = TABLE, ["hang up", (503, {}), "cut off"]
    zoo.load("iris", download=True)
    assert [path.read_bytes() for path in kept(tmp_path)] == [TABLE]
    assert web.pauses == [1, 4, 10]


@pytest.mark.parametrize(("asked", "pause"), [("30", 30), ("86400", 120), ("Fri, 31 Dec 1999 23:59:59 GMT", 1)])
def test_a_server_that_asks_for_a_pause_gets_it_within_a_limit(web, asked, pause):
    web.files[IRIS], web.faults[IRIS] = TABLE, [(429, {"Retry-After": asked})]
    zoo.load("iris", download=True)
    assert web.pauses == [pause]


def test_a_refusal_is_not_tried_again(web):
    web.faults[IRIS] = [(403, {})]
    with pytest.raises(zoo.DatasetNotFoundError, match="HTTP 403"):
        zoo.load("iris", download=True)
    assert (web.asked, web.pauses) == ([IRIS], [])


def test_a_redirect_is_followed_and_the_file_keeps_its_name(web, tmp_path):
    web.files["https://files.example/1234"] = TABLE
    web.faults[IRIS] = [(302, {"Location": "https://files.example/1234"})]
    assert len(zoo.load("iris", download=True).X) == 3
    assert [path.name for path in kept(tmp_path)] == ["data.csv"]


@pytest.mark.parametrize("faults", [[(403, {})], [(503, {})], ["cut off"], []])
def test_a_mirror_is_tried_at_once_if_the_publisher_fails_or_sends_another_file(web, faults):
    url = "https://ossci-datasets.s3.amazonaws.com/mnist/a.gz"
    web.files = {url: b"another file", "https://storage.googleapis.com/cvdf-datasets/mnist/a.gz": TABLE}
    web.faults[url] = list(faults)
    remote = zoo.Remote(url, "mnist", f"sha256:{hashlib.sha256(TABLE).hexdigest()}")
    assert zoo.Store(download=True).fetch(remote).read_bytes() == TABLE
    assert not web.pauses


def test_every_mirror_is_in_use_and_a_strangers_is_held_to_a_checksum():
    remotes = [remote for name in zoo.names() for remote in zoo.source(name).remotes()]
    assert all(any(re.match(start, remote.url) for remote in remotes) for start in MIRRORS)
    own = ("https://www.ncbi.nlm.nih.gov/", "https://s3-us-west-2.amazonaws.com/10x.files/", "https://falexwolf.de/")
    assert all(one.checksum or url.startswith(own) for one in remotes for url in addresses(one.url)[1:])
    assert addresses(zoo.source("campbell").urls[1])[1].endswith(
        "/geo/download/?acc=GSE93374&format=file&file=GSE93374_cell_metadata.txt.gz"
    )


def test_a_set_that_cannot_be_had_is_left_out_with_a_line(tmp_path, caplog):
    names = ["iris", "table_ames", "circle"]
    assert zoo.available(names) == ["iris", "circle"]
    (tmp_path / "corpus").mkdir()
    np.savez(tmp_path / "corpus/table_ames.npz", X=np.eye(2, dtype=np.float16), labels=[1, 0], names=["a", "b"])
    assert zoo.available(names, data=tmp_path) == ["table_ames", "circle"]
    assert [line.partition(":")[0] for line in caplog.messages] == ["Leaving out table_ames", "Leaving out iris"]
    assert zoo.load("table_ames", data=tmp_path).class_names == ("a", "b")


def test_a_download_is_kept_only_if_it_has_its_checksum(web, tmp_path, monkeypatch):
    monkeypatch.setattr(zoo.source("iris"), "checksum", f"sha256:{hashlib.sha256(TABLE).hexdigest()}")
    web.files[IRIS] = TABLE.replace(b"5.1", b"5.2")
    with pytest.raises(zoo.DatasetError, match="checksum"):
        zoo.load("iris", download=True)
    assert not kept(tmp_path)
    web.files[IRIS] = TABLE
    assert len(zoo.load("iris", download=True).X) == 3


def test_a_full_disk_names_the_way_out(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pooch.HTTPDownloader.__call__", full)
    with pytest.raises(OSError, match=r"No space left.*AUTODV_CACHE"):
        zoo.load("iris", download=True)


def test_a_web_page_served_in_place_of_the_data_is_named_with_its_path(web, tmp_path):
    web.files[IRIS] = b"<html>Please log in</html>"
    with pytest.raises(zoo.DatasetError, match="delete") as raised:
        zoo.load("iris", download=True)
    assert str(kept(tmp_path)[0]) in str(raised.value)


@pytest.mark.parametrize("content", [b"", b"not what it should be", b"PK\x03\x04 cut off"])
@pytest.mark.parametrize("name", ["mnist_pixels", "iris", "paul15", "mammoth"])
def test_a_damaged_file_is_named(tmp_path, name, content):
    path = tmp_path / zoo.source(name).file
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    with pytest.raises(zoo.DatasetError, match=f"could not be read.*{path.name}"):
        zoo.load(name, data=tmp_path)


def test_a_missing_data_folder_is_named(tmp_path):
    with pytest.raises(zoo.DatasetNotFoundError, match="nowhere does not exist"):
        zoo.load("iris", data=tmp_path / "nowhere")


def test_a_stand_in_is_offered_but_never_loaded_for_the_papers_gene_set(tmp_path):
    (tmp_path / "gene").mkdir()
    cells = pd.DataFrame({"cell_type": ["a", "b", "miss"]}, index=["x", "y", "z"])
    anndata.AnnData(sparse.csr_matrix(np.eye(3)), cells).write_h5ad(tmp_path / "gene/campbell_200.h5ad")
    with pytest.raises(zoo.DatasetNotFoundError, match="own names: campbell_200"):
        zoo.load("campbell", data=tmp_path)
    stand_in = zoo.load("campbell_200", data=tmp_path)
    assert stand_in.class_names == ("a", "b")
    assert "stand-in" in stand_in.origin
    assert stand_in.group == zoo.source("campbell").group
