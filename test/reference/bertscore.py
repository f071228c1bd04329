"""Makes the tiny seeded encoders in fixtures/bertscore, and what bert-score and transformers give with them.

Needs bert-score 0.3.12, transformers 4, torch and sentencepiece. A checkpoint that exists is kept, since the
tokenizers' trainers break ties at random.
"""

import io
import json
import tempfile
from pathlib import Path

import bert_score
import sentencepiece
import tokenizers
import torch
import transformers as hf

FOLDER = Path(__file__).parents[2] / "fixtures/bertscore"
LIMIT = 512
LAYERS = 3
ROWS = json.loads((FOLDER / "edge-cases.json").read_text(encoding="utf-8"))
TEXTS = [text for row in ROWS for text in (row["response"], *row["reference"])] + ["so so so so so sad"] * 9
ROWS += [{"response": "so " * (words - 1) + "sad", "reference": ["That is so sad."]} for words in (510, 511, 5000)]
SHAPE = {"hidden_size": 16, "num_hidden_layers": LAYERS, "num_attention_heads": 2, "intermediate_size": 32}


def word_pieces(kind, folder):
    trainer = tokenizers.BertWordPieceTokenizer()
    trainer.train_from_iterator(TEXTS, vocab_size=220, show_progress=False)
    (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in sorted(trainer.get_vocab())), encoding="utf-8")
    return kind(folder / "vocab.txt", model_max_length=LIMIT)


def byte_pairs(folder):
    trainer = tokenizers.ByteLevelBPETokenizer()
    markers = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer.train_from_iterator(TEXTS, vocab_size=330, special_tokens=markers, show_progress=False)
    return hf.RobertaTokenizer(*trainer.save_model(str(folder)), model_max_length=LIMIT)


def unigrams(folder):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS),
        model_writer=model,
        vocab_size=130,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    (folder / "pieces.model").write_bytes(model.getvalue())
    return hf.XLMRobertaTokenizer(str(folder / "pieces.model"), model_max_length=LIMIT)


def families(scratch):
    shifted = {**SHAPE, "max_position_embeddings": LIMIT + 2, "type_vocab_size": 1, "layer_norm_eps": 1e-5}
    yield "bert", word_pieces(hf.BertTokenizer, scratch), hf.BertConfig(**SHAPE)
    yield "roberta", byte_pairs(scratch), hf.RobertaConfig(**shifted)
    yield "xlm-roberta", unigrams(scratch), hf.XLMRobertaConfig(**shifted)
    distilled = hf.DistilBertConfig(dim=16, n_layers=LAYERS, n_heads=2, hidden_dim=32)
    yield "distilbert", word_pieces(hf.DistilBertTokenizer, scratch), distilled


def seeded(config):
    """Every parameter is random, so that a bias or a norm left out shows."""
    model = hf.AutoModelForSequenceClassification.from_config(config).eval()
    torch.manual_seed(0)
    for name, parameter in model.named_parameters():
        is_gain = "norm" in name.lower() and name.endswith("weight")
        parameter.data = 0.25 * torch.randn_like(parameter) + is_gain
    return model


def peer(folder, layer, idf=False, lowercase=False, fast=False):
    case = str.lower if lowercase else str
    scores = bert_score.score(
        [case(row["response"]) for row in ROWS],
        [[case(reference) for reference in row["reference"]] for row in ROWS],
        model_type=str(folder),
        num_layers=layer,
        idf=idf,
        use_fast_tokenizer=fast,
        batch_size=1,
        nthreads=0,
    )
    return [[round(value, 7) for value in row] for row in torch.stack(scores, 1).tolist()]


@torch.no_grad()
def readouts(model, tokenizer):
    """The classifier's logits for three pairs, and the mean last state of their first texts."""
    pairs = [(row["response"], row["reference"][0]) for row in ROWS[:3]]
    logits = [model(**tokenizer(*pair, return_tensors="pt")).logits[0].tolist() for pair in pairs]
    means = [model.base_model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0).tolist() for text, _ in pairs]
    return {"logits": logits, "means": means}


def main():
    expected = {}
    with tempfile.TemporaryDirectory() as scratch:
        for family, fresh, config in families(Path(scratch)):
            folder = FOLDER / family
            if not folder.exists():
                config.vocab_size = len(fresh)
                seeded(config).save_pretrained(folder)
                fresh.save_pretrained(folder)
            model = hf.AutoModelForSequenceClassification.from_pretrained(folder)
            tokenizer = hf.AutoTokenizer.from_pretrained(folder, use_fast=False)
            expected[family] = {"layer2": peer(folder, 2), **readouts(model, tokenizer)}
    roberta = FOLDER / "roberta"
    expected["roberta"] |= {
        "layer0": peer(roberta, 0),
        "idf": peer(roberta, 2, idf=True),
        "lowercase": peer(roberta, 2, lowercase=True),
        "no_space": peer(roberta, 2, fast=True),
    }
    responses, references = zip(*((row["response"], row["reference"]) for row in ROWS[:5]), strict=True)
    rescaled = bert_score.score(responses, references, model_type="roberta-base", lang="en", rescale_with_baseline=True)
    expected["roberta-base"] = {"rescaled": torch.stack(rescaled, 1).tolist()}
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
