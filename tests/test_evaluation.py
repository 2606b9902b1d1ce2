import json

from lmseg.corpus.formats import tagged
from lmseg.corpus.reader import read_corpus
from lmseg.evaluation.alignment import mismatches
from lmseg.evaluation.scores import score

GOLD = "သူ/pron စာအုပ်/n|ဆိုင်/n ၁၂/num သွား/v"
PREDICTED = "သူ/PRON စာ/n အုပ်/n ဆိုင်/v ၁၂/num သွား/v"


def test_scores_worked_by_hand():
    scores = score([tagged(GOLD)], [tagged(PREDICTED)])
    assert scores["word"] == {"precision": 66.67, "recall": 80.0, "f1": 72.73, "gold": 5}
    assert scores["word_tag"] == {"precision": 50.0, "recall": 60.0, "f1": 54.55, "gold": 5}
    assert scores["tags"]["v"] == {"precision": 50.0, "recall": 100.0, "f1": 66.67, "gold": 1}
    assert scores["syllable_accuracy"] == 57.14  # 4 of 7, each digit being one
    assert list(mismatches(tagged(GOLD), tagged(PREDICTED))) == [
        ("စာအုပ်/n", "စာ/n အုပ်/n"),
        ("ဆိုင်/n", "ဆိုင်/v"),
    ]


def test_invisibles_do_not_count_and_no_gold_word_is_dropped():
    scores = score([tagged("\u200cသူ/n \u200b/n လာ/v")], [tagged("သူ/n လာ/v")])
    assert (scores["word"]["precision"], scores["word"]["recall"]) == (100, 66.67)


def test_predicted_files(run, tmp_path):
    for name, line in (("gold", GOLD), ("same", PREDICTED), ("other", "သူ/n")):
        (tmp_path / name).write_text(f"{GOLD}\n\n{line}\n", "utf-8")
    assert (
        json.loads(run("evaluate", "gold", "--predicted", "same", "--json").stdout)["word"][
            "recall"
        ]
        == 90
    )
    assert (
        "other:3: the text differs from that of gold:3"
        in run("evaluate", "gold", "--predicted", "other", status=1).stderr
    )
    large = json.loads(
        run("evaluate", "gold", "--predicted", "same", "--units", "large", "--json").stdout
    )
    assert (large["word"]["recall"], "word_tag" in large) == (87.5, False)


def test_a_report_says_when_it_scores_training_data(run, toy_file, tmp_path):
    run("train", toy_file, "-o", "toy.lmseg", "--systems", "kn,trigram")
    (tmp_path / "new.txt").write_text("ဇော်ဇော်/NNP.Person က/PPM ရေ/NN.Common ကို/PPM\n", "utf-8")
    report = json.loads(run("report", toy_file, "new.txt", "-m", "toy.lmseg", "--json").stdout)
    seen, new = report["corpora"].values()
    assert (seen["seen_in_training"], seen["unknown_rate"]) == (400, 0)
    assert (new["seen_in_training"], new["unknown_rate"]) == (0, 25)
    low, high = seen["systems"]["kn"]["word"]["f1_interval"]
    assert low <= seen["systems"]["kn"]["word"]["f1"] <= high
    assert "was trained on 400 of these 400" in run("report", toy_file, "-m", "toy.lmseg").stdout


def test_the_mix_has_the_lowest_perplexity(run, data):
    found = json.loads(run("lm", "perplexity", data / "mypos/dev.txt", "--json").stdout)
    assert found["mix"] < min(found["trigram"], found["rnnlm"])


def test_new_words_make_a_dictionary(run, tmp_path):
    name = "ဇလွန်ဗီးယား"
    (tmp_path / "news.txt").write_text(f"သူသည် {name} သို့ သွားသည်။\n{name} တွင် မိုးရွာသည်။\n" * 2, "utf-8")
    run("corpus", "new-words", "news.txt", "-o", "words.tsv")
    assert f"\n{name}\tn\t# 4 times" in (tmp_path / "words.tsv").read_text("utf-8")
    assert run("segment", "-u", "words.tsv", stdin=f"{name}ကား").stdout.startswith(f"{name}/n ")


def test_new_words_do_not_lower_f1_on_their_own_text(run, data, tmp_path):
    dev = data / "mypos/dev.txt"
    (tmp_path / "text").write_text(
        "\n".join(sentence.text() for sentence in read_corpus(dev)), "utf-8"
    )
    run("corpus", "new-words", "text", "-o", "words", "--min-count", 2)
    before, after = (
        json.loads(run("evaluate", dev, "--json", *more).stdout) for more in ([], ["-u", "words"])
    )
    assert (tmp_path / "words").read_text("utf-8").count("\n") > 1
    assert all(after[layer]["f1"] >= before[layer]["f1"] for layer in ("word", "word_tag"))
