"""Add a column of tagged words to a Hugging Face dataset, in two processes."""

from datasets import Dataset

import lmseg


def add_tagged(dataset: Dataset, analyzer: lmseg.Analyzer) -> Dataset:
    def tag(texts: list[str]) -> dict[str, list[str]]:
        return {"tagged": [str(analysis) for analysis in analyzer.analyze_many(texts)]}

    return dataset.map(tag, input_columns="text", batched=True, num_proc=2)


if __name__ == "__main__":
    print(add_tagged(Dataset.from_dict({"text": ["သူကျောင်းသွားသည်။", "မိုးရွာနေတယ်။"]}), lmseg.load())[:])
