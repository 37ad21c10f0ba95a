import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import tracemalloc
import zipfile
from collections import Counter
from heapq import nsmallest

import datasets
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest

import textattack_probe
from tests import toys
from tests.datasets.reading import read_rows
from tests.datasets.test_load import CSV, FRAME, ROWS, SAVED, rows_of
from textattack_probe import ProbeError, load_dataset
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.utils.seeding import derive_seed


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def streamed(monkeypatch):
    """Every file counts as too large to keep."""
    for module in ("files", "json_files"):
        monkeypatch.setattr(f"textattack_probe.datasets.{module}.MAX_BYTES_KEPT", 0)


@pytest.mark.parametrize("way", SAVED)
def test_a_streamed_file_gives_the_same_rows(file, streamed, way):
    assert rows_of(file(SAVED[way])) == ROWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.csv.gz", gzip.compress(CSV.encode())),
        ("data.jsonl.gz", gzip.compress(SAVED["json lines"].encode())),
        ("data.csv.bz2", bz2.compress(CSV.encode("utf-16"))),
        ("data.csv.xz", lzma.compress(CSV.encode())),
        ("data.zip", zipped(**{"in/data.csv": CSV, "__MACOSX/in/._data.csv": "x"})),
        ("data.csv", f"\ufeff{CSV}".encode("utf-16-le")),
        ("data.csv", f"\ufeff{CSV}".encode("utf-16-be")),
        ("data.csv", CSV.encode("utf-32")),
    ],
    ids=range(8),
)
def test_compressed_files_and_other_encodings(file, name, content):
    assert rows_of(file(content, name)) == ROWS


def test_untidy_utf_8_is_never_taken_for_windows_1252(file):
    texts = ["CHA QUITEAMUZING THAT\x92SCOOL £5!!!", "ü wan 2 go?? 0.7083333333"]
    assert [text for text, _ in rows_of(file(f"text,label\n{texts[0]},0\n{texts[1]},1\n"))] == texts


@pytest.mark.parametrize("text", ["a\u200bb\u200bc\u200bd\u200be", "😀😀 ★☆ ©®", "é", "!!! ??? $$$ 1234"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_however_untidy(file, text, encoding):
    assert rows_of(file(f"text,label\n{text},1\n".encode(encoding))) == [(text, 1)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["fine", "un café"])
def test_utf_16_without_its_mark_has_to_be_named(file, encoding, text):
    path = file(f"text,label\n{text},1\n".encode(encoding))
    with pytest.raises(ProbeError, match="--encoding"):
        load_dataset(path)
    assert rows_of(path, encoding=encoding) == [(text, 1)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_sample_may_end_anywhere(file, monkeypatch, encoding):
    text = "a plain and long start, un café 😀 très bon"
    path = file(f'text,label\n"{text}",1\n'.encode(encoding))
    for size in range(16, 120, 4):
        monkeypatch.setattr("textattack_probe.datasets.decoding._SAMPLE_BYTES", size)
        assert rows_of(path) == [(text, 1)]


def test_windows_1252_that_shows_after_the_sample_is_refused_with_its_line(file, monkeypatch):
    monkeypatch.setattr("textattack_probe.datasets.decoding._SAMPLE_BYTES", 16)
    with pytest.raises(ProbeError, match=r"line 3: the text is not valid utf-8.*--encoding"):
        load_dataset(file("text,label\nplain words,0\nun café,1\n".encode("cp1252")))


def test_a_first_accent_after_a_megabyte(file):
    rows = rows_of(file(("text,label\n" + f"{'plain words ' * 900},0\n" * 100 + "un café,1\n").encode("cp1252")))
    assert rows[-1] == ("un café", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped(a="x", b="y"), r"holds 2 files \(a, b\)"),
        (gzip.compress(CSV.encode())[:-9], "cannot be unpacked"),
        (gzip.compress(b" " * 2**22), "which is the limit"),
    ],
    ids=["two files", "torn", "bomb"],
)
def test_bad_archives(file, monkeypatch, content, message):
    monkeypatch.setattr("textattack_probe.datasets.files.MAX_FILE_BYTES", 2**21)
    with pytest.raises(ProbeError, match=message):
        load_dataset(file(content))


def test_a_small_parquet_file_that_unpacks_to_too_much(tmp_path):
    texts = pyarrow.DictionaryArray.from_arrays([0] * 12_000, ["a" * 99_000])
    table = pyarrow.table({"text": texts, "label": [1] * 12_000})
    pyarrow.parquet.write_table(table, path := tmp_path / "data.parquet", compression="zstd", store_schema=False)
    assert path.stat().st_size < 5000
    with pytest.raises(ProbeError, match="more than 1,024 MiB"):
        load_dataset(path)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('ham\t"See you, then\nspam\tWin now\nham\tOk\n', [('"See you, then', 0), ("Win now", 1), ("Ok", 0)]),
        (
            "so so,2\ngood film,1\nbad film,0\nfine film,1\n",
            [("so so", 2), ("good film", 1), ("bad film", 0), ("fine film", 1)],
        ),
        ("Messages\nham\tSee you\nspam\tWin now\nham\tOk\n", [("See you", 0), ("Win now", 1), ("Ok", 0)]),
        ("0,1\ngood film,1\nbad film,0\n", [("good film", 1), ("bad film", 0)]),
        ("customer feedback,vote\ngood film,up\nbad film,down\n", [("good film", 1), ("bad film", 0)]),
        ("Customer Feedback,Mood\ngood film,up\nbad film,down\n", [("good film", 1), ("bad film", 0)]),
    ],
)
def test_with_and_without_a_header(file, content, expected):
    assert rows_of(file(content)) == expected


def test_an_option_settles_the_header(cli, file, tmp_path):
    path = file("so so film,meh\ngood film,pos\nbad film,neg\nfine film,pos\ndull film,neg\n")
    assert [len(load_dataset(path, header=header)) for header in (False, True)] == [5, 4]
    assert rows_of(path, header=False, text_columns="1", label_column="2")[0] == ("so so film", 0)
    options = ["--no-header", "--unlabelled", "--text-column", 1, "--threat", "noise"]
    assert "on 5 examples" in cli("check", "tests.toys:keywords", path, *options, "--out", tmp_path / "all").out
    some = cli("check", "tests.toys:keywords", path, *options, "-n", 3, "--out", tmp_path / "some")
    assert "--no-header" in some.out.partition("Next:")[2]


def test_a_column_of_scores_is_read_with_a_threshold(file, notices):
    path = file("text,toxicity\nfirst text,0.7\nsecond text,0.2\nthird text,0.5\nfourth text,1\n")
    assert [label for _, label in rows_of(path)] == [1, 0, 1, 1]
    assert "from 0.5 up" in notices.pop()
    assert [label for _, label in rows_of(path, label_threshold=0.6)] == [1, 0, 0, 1]
    with pytest.raises(ProbeError, match="line 3: 'rude' is 'NaN'"):
        load_dataset(file("text,rude,threat\na b,0.9,0.1\nc d,NaN,0.2\ne f,0.3,0.7\n"))
    with pytest.raises(ProbeError, match=r"line 3: the label 3\.5 is a score"):
        load_dataset(file("text,label\na,0.5\nb,3.5\n"), label_threshold=0.5)


@pytest.mark.parametrize("stray", ["-1", "NA"])
@pytest.mark.parametrize("model", [toys.keywords, textattack_probe.load_victim(toys.keywords, labels=["neg", "pos"])])
def test_a_stray_label_is_named_by_its_row(file, stray, model):
    path = file(f"text,label\ngood,1\nbad,0\nodd,{stray}\nfine,1\n")
    with pytest.raises(ProbeError, match="line 4"):
        textattack_probe.check(model, path)


def test_a_yes_or_no_column_follows_the_class_that_it_is_named_for(file):
    yes, no = (example.truth for example in load_dataset(file("text,toxic\nso rude,1\nso kind,0\n")).examples)
    assert [one.class_in(["toxic", "fine"]) for one in (yes, no)] == [0, 1]


def test_answers_as_numpy_prints_them(file, tmp_path):
    context, names = "Mara Quill's boat sank.", ["Mara Quill's", "Quill"]
    row = {"question": "Whose?", "context": context, "answers": {"text": names, "answer_start": [0, 5]}}
    datasets.Dataset.from_list([row]).to_csv(tmp_path / "squad.csv")
    plain = file(f"question,context,answers\nWhose?,{context},['Mara Quill' 'Quill']\n")
    assert load_dataset(tmp_path / "squad.csv").examples[0].truth.as_dict() == row["answers"]
    assert load_dataset(plain).examples[0].truth.texts == ("Mara Quill", "Quill")


def test_a_text_that_a_workbook_stores_as_a_formula(tmp_path, notices):
    book, rows = openpyxl.Workbook(), [("good film", 1), ("=) loved it", 1), ("bad film", 0)]
    for row in [("text", "label"), *rows]:
        book.active.append(row)
    book.save(path := tmp_path / "data.xlsx")
    assert (rows_of(path), "1 formula with no result read as text, from row 3" in notices[0]) == (rows, True)


@pytest.mark.parametrize("writer", ["to_csv", "to_json", "to_parquet"])
@pytest.mark.slow
def test_sampling_keeps_the_sample_in_memory_and_draws_the_rows_that_release_0_1_0_drew(tmp_path, writer):
    texts = [f"row {number % 2500} " + "word " * 1600 for number in range(3000)]
    options = {"orient": "records", "lines": True} if writer == "to_json" else {}
    getattr(pandas.DataFrame({"text": texts, "label": 1}), writer)(tmp_path / "data", **options)
    tracemalloc.start()
    sample = draw_sample(read_rows(tmp_path / "data").examples, 20, 7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    copies = Counter()
    lots = [derive_seed(7, (text,), (copies.update([text]), copies[text])[1]) for text in texts]
    assert [int(example.id) for example in sample] == nsmallest(20, range(3000), key=lots.__getitem__)
    assert peak < sum(map(len, texts)) * 0.75


def test_a_file_that_changes_between_passes_is_refused(file, streamed):
    rows = read_rows(file(CSV))
    file(CSV + "more,1\n")
    with pytest.raises(ProbeError, match="changed while it was being read"):
        list(rows.examples)


@pytest.mark.parametrize("command", [["check"], ["audit"], ["train"], ["defend", "explicit"]])
@pytest.mark.slow
def test_a_bad_file_is_refused_before_the_slow_imports(file, tmp_path, command):
    arguments = [*command, "model", str(file('text,label\n"open,1\n')), "--out", str(tmp_path / "out")]
    script = f"""import atexit, sys
atexit.register(lambda: print(sorted({{"torch", "textattack", "transformers", "scipy", "pandas"}} & set(sys.modules))))
from textattack_probe.cli import main
sys.argv[1:] = {json.dumps(arguments)}
main()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, "a quotation mark" in done.stderr) == (2, "[]\n", True)


def test_control_codes_in_a_file_s_name_are_not_printed(file, notices):
    load_dataset(file(FRAME.to_csv(index=False).encode("cp1252"), "\x1b[2Jdata.csv"))
    assert "[2Jdata.csv is not UTF-8" in notices[0]
    assert "\x1b" not in notices[0]
