import gzip
import os

import boto3
import pytest
import s3fs
from moto.server import ThreadedMotoServer

from wildtext.common import files
from wildtext.common.errors import WildtextError
from wildtext.common.files import line_blocks, line_pieces, list_files
from wildtext.corpus.dumps.sample import Sample, write_sample
from wildtext.corpus.ingest import Ingest, ingest
from wildtext.datasets import Source


@pytest.fixture(scope="module")
def bucket():
    """A bucket on an S3 server of the test's own. The dummy keys stop any search for real ones."""
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        files._has_aws_credentials.cache_clear()
        yield boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket="dumps")
        s3fs.S3FileSystem.clear_instance_cache()
        files._has_aws_credentials.cache_clear()
    server.stop()


def test_a_dump_on_s3_reads_as_it_does_on_disk(bucket, new_engine, rows, tmp_path):
    write_sample(tmp_path, Sample(institutions=20, largest_class=30), 0)
    for file in tmp_path.iterdir():
        bucket.put_object(Key=f"mag/{file.name}.gz", Body=gzip.compress(file.read_bytes()))
    local = ingest(new_engine(), tmp_path, None, Ingest())
    for source in ("s3://dumps/mag", "s3://dumps/m*/Paper*.gz"):
        remote = ingest(new_engine(), source, None, Ingest())
        assert rows(remote.mentions, "text id count") == rows(local.mentions, "text id count")
        assert remote.registry == local.registry


def test_a_table_and_its_registry_on_s3(bucket, engine, rows):
    bucket.put_object(Key="own/labels.csv", Body=b"text,id\nElm U,elm\n")
    bucket.put_object(Key="own/registry.csv", Body=b"id,name\nelm,Elm University\n")
    found = ingest(engine, "s3://dumps/own/labels.csv", "s3://dumps/own/registry.csv", Ingest())
    assert rows(found.mentions, "text id") == [("Elm U", "elm")]
    assert rows(found.institutions, "name") == [("Elm University",)]


def test_an_object_is_read_in_ranges_and_a_new_one_has_a_new_version(bucket):
    content = b"".join(b"line %d\n" % number for number in range(100))
    bucket.put_object(Key="lines", Body=content)
    [file] = list_files("s3://dumps/lines")
    pieces = line_pieces(file, 300)
    assert len(pieces) == 3
    assert b"".join(block for piece in pieces for block in line_blocks(piece)) == content
    bucket.put_object(Key="lines", Body=content.upper())
    assert list_files("s3://dumps/lines")[0].version != file.version


@pytest.mark.parametrize(("name", "has_keys"), [("openalex", True), ("public", False)])
def test_a_public_bucket_is_read_unsigned(bucket, monkeypatch, tmp_path, name, has_keys):
    client = bucket.meta.client
    client.create_bucket(Bucket=name, ACL="public-read")
    client.put_object(Bucket=name, Key="data/part", Body=b"a line\n", ACL="public-read")
    for variable in () if has_keys else [v for v in os.environ if v.startswith("AWS_")]:
        if "ENDPOINT" not in variable and "METADATA_DISABLED" not in variable:
            monkeypatch.delenv(variable)
    for variable in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(variable, str(tmp_path / "none"))
    monkeypatch.setattr(files, "_has_aws_credentials", files._has_aws_credentials.__wrapped__)
    [file] = list_files(f"s3://{name}/data")
    assert list(line_blocks(file.whole())) == [b"a line\n"]
    assert files._filesystem(file.url)[0].anon


@pytest.mark.parametrize("source", ["s3://dumps/nothing", "s3://no-bucket/nothing"])
def test_a_missing_object_gets_one_line(bucket, source):
    with pytest.raises(WildtextError, match=source):
        list_files(source)


def test_a_changed_object_makes_its_source_stale(bucket):
    source = Source(parameter="sources.mentions", location="s3://dumps/watched")
    bucket.put_object(Key="watched/part", Body=b"yale")
    before = source.state()
    assert source.state() == before
    bucket.put_object(Key="watched/part", Body=b"bath")
    assert source.state() != before
