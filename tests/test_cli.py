import csv
import gzip
import io
import json
import os
import signal
import subprocess
import time

import conllu
import pytest
from support import COMMAND, LINES, SENTENCE, UNICODE, ZAWGYI, process

from lmseg import files
from lmseg.cli import cli

TEXT = "\n".join(LINES) + "\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(run, tmp_path, monkeypatch, encoding, ending):
    expected = run("segment", "-O", "jsonl", stdin=TEXT).stdout
    mark = "\ufeff" * (encoding == "utf-16-be")
    (tmp_path / "in").write_bytes((mark + TEXT.replace("\n", ending)).encode(encoding))
    monkeypatch.setattr(files, "CHUNK_BYTES", 7)
    assert run("segment", "-O", "jsonl", "in").stdout == expected


def test_other_encodings_and_undecodable_bytes(run, tmp_path):
    (tmp_path / "in").write_bytes("ok\n\ncafé\n".encode("latin-1"))
    assert (
        "in:3: byte 0xE9 is not valid utf-8" in run("segment", "in", "-o", "out", status=1).stderr
    )
    assert os.listdir(tmp_path) == ["in"]
    assert run("segment", "in", "--encoding", "latin-1", "-O", "wakati").stdout == "ok\n\ncafé\n"
    assert "unknown encoding" in run("segment", "in", "--encoding", "hex", status=1).stderr


def test_a_line_past_the_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(files, "MAX_CHARACTERS", 300_000)
    assert (
        "input:2: the line is over the limit"
        in run("segment", stdin="က\n" + "a" * 400_000, status=1).stderr
    )


def test_zawgyi_is_reported_once(run):
    assert (
        run("segment", stdin=f"{ZAWGYI}\n{UNICODE}\n" * 2).stderr
        == "lmseg: 2 lines were read as Zawgyi (--normalize writes Unicode)\n"
    )
    assert run("segment", stdin=UNICODE).stderr == ""


def test_jobs_change_nothing(run, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 500)
    one, many = (
        run("segment", "-O", "conllu", "-j", jobs, stdin=TEXT * 30).stdout for jobs in (1, 4)
    )
    assert one == many


def test_output_may_replace_its_input(run, tmp_path):
    (tmp_path / "in").write_text(TEXT, "utf-8")
    (tmp_path / "in").chmod(0o600)
    run("segment", "in", "-o", "in")
    assert (tmp_path / "in").read_text("utf-8") == run("segment", stdin=TEXT).stdout
    assert (tmp_path / "in").stat().st_mode & 0o077 == 0 or os.name != "posix"


def test_many_files_and_gzip_into_a_folder(run, tmp_path):
    (tmp_path / "a.txt").write_text(SENTENCE, "utf-8")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(SENTENCE.encode()))
    run("segment", "a.txt", "b.txt.gz", "-o", "out/")
    expected = run("segment", "a.txt").stdout_bytes
    assert (
        (tmp_path / "out/a.txt").read_bytes()
        == gzip.decompress((tmp_path / "out/b.txt.gz").read_bytes())
        == expected
    )
    assert "one of the inputs" in run("segment", "a.txt", "-o", ".", status=1).stderr
    assert (
        "would both be written"
        in run("segment", "a.txt", "out/a.txt", "-o", "new/", status=1).stderr
    )
    assert "absent: no such file" in run("segment", "a.txt", "absent", status=1).stderr


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_column_keeps_the_others(run, analyzer, delimiter):
    rows = [
        ["id", "Text", "note"],
        ["1", f'"{SENTENCE}", {ZAWGYI}', "a;b"],
        ["2", "=က\nခ", ""],
        ["3", "", "c"],
    ]
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([["Posts"], [], *rows])
    written = run("segment", "--column", "text", stdin=table.getvalue()).stdout
    read = list(csv.reader(io.StringIO(written), delimiter=delimiter))
    assert [row[:-1] for row in read[2:]] == rows
    assert [row[-1].strip() for row in read[3:]] == [
        str(analyzer.analyze(row[1])) for row in rows[1:]
    ]
    assert read[4][-1].startswith(" =")


def test_a_tsv_file_that_quotes_nothing(run):
    written = run(
        "segment", "--column", "text", "-O", "jsonl", stdin='id\ttext\n1\t"က" ခ\n2\t"ဂ\n'
    ).stdout
    assert [json.loads(line)["text"] for line in written.splitlines()] == ['"က" ခ', '"ဂ']


def test_a_field_keeps_the_others(run, analyzer):
    line = json.dumps({"id": 1.5, "body": f"{SENTENCE}\n\ud800", "tags": ["a"]})
    written = json.loads(run("segment", "--field", "body", "-O", "jsonl", stdin=line).stdout)
    assert written.pop("tokens") == [token._asdict() for token in analyzer.analyze(written["body"])]
    assert written == json.loads(line)


def test_records_become_conllu_with_their_fields(run):
    table = f"id,text\n7,{ZAWGYI}\n7,7\n"
    sentences = conllu.parse(
        run("segment", "--column", "text", "--normalize", "-O", "conllu", stdin=table).stdout
    )
    assert [(sentence.metadata["id"], sentence.metadata["text"]) for sentence in sentences] == [
        ("7", UNICODE),
        ("7", "7"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n{"text": 1}', "input:2: the record has no text"),
        ('{"text": "a"}\n\n{"text"', "input:3: the line is not JSON"),
        ('{"text": "a", "tokens": 1}', "--into"),
        ("id,body\n1,a", "no column is named 'text'"),
        ("id,text\n1,a,b", "input:2: the row has 3 cells"),
        ('id,text\n1,"a\n2,b', "input:2: unexpected end"),
    ],
)
def test_faulty_records_are_named(run, content, message):
    assert message in run("segment", "--field", "text", stdin=content, status=1).stderr


def test_info_gives_the_licence(run):
    printed = run("info").stdout
    assert all(
        words in printed for words in ("CC BY-NC-SA 4.0", "not for commercial use", "lmseg train")
    )


def test_every_help_has_an_example(run):
    groups = {(): cli} | {
        (name,): group for name, group in cli.commands.items() if hasattr(group, "commands")
    }
    for path in [(), *((*path, name) for path, group in groups.items() for name in group.commands)]:
        assert f"  lmseg {' '.join(path)}" in run(*path, "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_pipe_is_answered_at_once_and_may_close_early(analyzer, jobs):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "segment", "-j", jobs], bufsize=0, **pipes) as child:
        for line in ("", SENTENCE):
            child.stdin.write(f"{line}\n".encode())
            assert child.stdout.readline().decode() == f"{analyzer.analyze(line)}\n"
        child.stdout.close()
        child.stdin.write(f"{SENTENCE}\n".encode())
        assert (child.wait(60), child.stderr.read()) == (0, b"")


def test_the_locale_does_not_matter(analyzer):
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    expected = str(analyzer.analyze(SENTENCE))
    assert process("segment", input=SENTENCE.encode(), env=plain).stdout.decode() == f"{expected}\n"
    assert expected in process("explain", SENTENCE, env=plain).stdout.decode()


@posix_only
def test_an_interrupt_leaves_the_old_output(tmp_path):
    (tmp_path / "out").write_text("old")
    with subprocess.Popen(
        [*COMMAND, "segment", "-o", tmp_path / "out"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        while len(os.listdir(tmp_path)) == 1 and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGTERM)
        assert b"Traceback" not in child.stderr.read()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


@posix_only
def test_a_full_disk_leaves_the_old_output(run, tmp_path):
    import resource

    run("segment", stdin=TEXT)  # so that the limit does not fall on the kernels' cache
    (tmp_path / "out").write_text("old")
    result = process(
        "segment",
        "-o",
        "out",
        input=TEXT.encode() * 50,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert (result.returncode, result.stderr) == (1, b"Error: out: cannot write: File too large\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}
