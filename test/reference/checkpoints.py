"""Makes the tiny seeded checkpoints in fixtures/checkpoints, and what Python gives with them and with real ones.

Needs bert-score 0.3.12, bleurt-pytorch 0.0.1, transformers 4, torch, sentencepiece and the Hub.
"""

import io
import json
import shutil
import tempfile
from pathlib import Path

import bert_score
import sentencepiece
import torch
import transformers as hf
from bert_score.utils import sent_encode
from bleurt_pytorch import BleurtConfig, BleurtForSequenceClassification
from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer

# transformers 4 decorates DeBERTa's helpers with TorchScript, which recent PyTorch lacks. They run as well without.
torch.jit.script = lambda function: function

FOLDER = Path(__file__).parents[2] / "fixtures/checkpoints"
SAMPLES = json.loads((FOLDER / "texts.json").read_text(encoding="utf-8"))
TEXTS = SAMPLES["texts"]
LONG = "so sad, so very sad! " * 200
PAIRS = [*SAMPLES["pairs"], [LONG, "Oh no."], ["Oh no.", LONG], [LONG, f"No. {LONG}"], [f"No. {LONG}", LONG]]
SENTENCES = [text for pair in SAMPLES["pairs"] for text in pair] + TEXTS[2:4] + [LONG[:60]]
SHAPE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32, "num_labels": 1}
RELATIVE = {**SHAPE, "relative_attention": True, "position_biased_input": False, "pos_att_type": "c2p|p2c"}
HUB_TOKENIZERS = [
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "distilbert/distilbert-base-uncased",
    "distilbert/distilgpt2",
]
REGRESSOR = "cross-encoder/ms-marco-MiniLM-L6-v2"


def byte_pairs(scratch):
    trainer = ByteLevelBPETokenizer()
    markers = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]
    trainer.train_from_iterator(SENTENCES, vocab_size=320, special_tokens=markers, show_progress=False)
    return hf.DebertaTokenizer(*trainer.save_model(str(scratch)), model_max_length=512)


def unigrams(kind, scratch, **options):
    """With a table of three replacements: the usual one takes 240 kB."""
    (scratch / "rules.tsv").write_text("A0\t20\nFB01\t66 69\n65 301\tE9\n")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=model,
        normalization_rule_tsv=str(scratch / "rules.tsv"),
        unk_piece="[UNK]",
        control_symbols=["[CLS]", "[SEP]", "[PAD]", "[MASK]"],
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
        **options,
    )
    (scratch / "pieces.model").write_bytes(model.getvalue())
    return kind(str(scratch / "pieces.model"), model_max_length=512)


def families(scratch):
    deberta = hf.DebertaConfig(**RELATIVE, max_relative_positions=24)
    yield "deberta", byte_pairs(scratch), hf.DebertaForSequenceClassification, deberta
    third = hf.DebertaV2Config(**RELATIVE, position_buckets=256, share_att_key=True, norm_rel_ebd="layer_norm")
    pieces = unigrams(hf.DebertaV2Tokenizer, scratch, vocab_size=360, byte_fallback=True)
    yield "deberta-v3", pieces, hf.DebertaV2ForSequenceClassification, third
    bleurt = BleurtConfig(**SHAPE, embedding_size=8)
    yield "bleurt", unigrams(BleurtSPTokenizer, scratch, vocab_size=100), BleurtForSequenceClassification, bleurt


def seeded(model):
    """Every parameter is random, so that a bias or a norm left out shows."""
    torch.manual_seed(0)
    for name, parameter in model.named_parameters():
        is_gain = "norm" in name.lower() and name.endswith("weight")
        parameter.data = 0.35 * torch.randn_like(parameter) + is_gain
    return model.eval()


@torch.no_grad()
def regress(model, tokenizer, case=str):
    """Lists keep a blank second text a text."""
    inputs = [tokenizer([case(a).strip()], [case(b).strip()], truncation=True, return_tensors="pt") for a, b in PAIRS]
    return [model(**pair).logits.item() for pair in inputs]


def token_ids(tokenizer):
    cut = tokenizer([a for a, _ in SAMPLES["pairs"]], [b for _, b in SAMPLES["pairs"]], truncation=True, max_length=14)
    return {
        "texts": [sent_encode(tokenizer, text) for text in TEXTS],
        "unspaced": [tokenizer.encode(text, add_special_tokens=False) for text in TEXTS],
        "pairs": cut["input_ids"],
        "segments": cut.get("token_type_ids"),
    }


class Printing:
    def __reduce__(self):
        return print, ("this ran",)


def weight_files():
    """One small state in each stored form: views, a transposed tensor, narrow floats and an entry that is no tensor."""
    folder = FOLDER / "weights"
    folder.mkdir(exist_ok=True)
    values = torch.arange(12.0).reshape(3, 4) - 5.5
    narrow = torch.tensor([0.0, -1.5, 2.0**-20, 49152.0])
    state = torch.nn.Module().state_dict()
    state |= {"whole": values, "row": values[1], "turned": values.T, "half": narrow.half(), "brain": narrow.bfloat16()}
    state |= {"parameter": torch.nn.Parameter(torch.tensor([7.0])), "ids": torch.arange(3)}
    save_file({name: tensor.detach().contiguous().clone() for name, tensor in state.items()}, folder / "a.safetensors")
    state["config"] = {"size": 4}
    torch.save(state, folder / "zip.bin")
    torch.save(state, folder / "legacy.bin", _use_new_zipfile_serialization=False)
    torch.save({"whole": values, "code": Printing()}, folder / "code.bin")


def main():
    weight_files()
    scores, tokens = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for family, tokenizer, kind, config in families(Path(scratch)):
            folder = FOLDER / family
            shutil.rmtree(folder, ignore_errors=True)
            config.vocab_size = len(tokenizer)
            model = seeded(kind(config))
            # The paper's two checkpoints are published as pickles.
            model.save_pretrained(folder, safe_serialization=family == "deberta-v3")
            tokenizer.save_pretrained(folder)
            tokens[family] = token_ids(tokenizer)
            scores[family] = {
                "regression": regress(model, tokenizer),
                "lowercase": regress(model, tokenizer, str.lower),
            }
            if family != "bleurt":
                references, responses = zip(*PAIRS, strict=True)
                parts = bert_score.score(responses, references, model_type=str(folder), num_layers=2, nthreads=0)
                scores[family]["bertscore"] = parts[2].tolist()
    regressor = hf.AutoModelForSequenceClassification.from_pretrained(REGRESSOR).eval()
    scores[REGRESSOR] = {"regression": regress(regressor, hf.AutoTokenizer.from_pretrained(REGRESSOR, use_fast=False))}
    for family in ("bert", "roberta", "xlm-roberta", "distilbert"):
        tokens[f"../bertscore/{family}"] = token_ids(
            hf.AutoTokenizer.from_pretrained(FOLDER.parent / "bertscore" / family, use_fast=False)
        )
    for name in HUB_TOKENIZERS:
        tokens[name.split("/")[1]] = token_ids(hf.AutoTokenizer.from_pretrained(name, use_fast=False))
    (FOLDER / "scores.json").write_text(json.dumps(scores, indent=1) + "\n")
    (FOLDER / "tokens.json").write_text(json.dumps(tokens, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
