"""Makes the tiny GPT-2 and adapter in fixtures/quality, and what transformers gives with them and the real models.

Needs transformers 4, torch, and the tiny encoders of bertscore.py.
"""

import json
import shutil
import sys
from pathlib import Path

import torch
import transformers as hf

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "fixtures/quality"
ENCODERS = ROOT / "fixtures/bertscore"
sys.path.append(str(ROOT / "training/quality"))

from judge import Encoding, Judge  # noqa: E402

PAIRS = [
    ("I lost my job today.", "Oh no, I'm so sorry. What happened?"),
    ("Did you see the match?", "Bananas are rich in potassium"),
    ("Wie geht's? 你好", "Très bien, merci 😀\nAnd you?"),
    ("Tell me about your day. " * 60, "It was long. " * 70 + "Then the lights went out."),
]
JUDGED = [
    ["oh no, what happened?"],
    ["hello!", "hi, how are you?", "i lost my job today.", "oh no, what happened?"],
    ["my week went on and on. " * 20 + "then it ended.", "that is a relief."],
]


def embedding(name, text):
    """The mean state of all tokens, read 254 at a time."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained(name), hf.AutoModel.from_pretrained(name)
    ids = tokenizer(text, add_special_tokens=False).input_ids
    windows = [tokenizer.build_inputs_with_special_tokens(ids[at : at + 254]) for at in range(0, len(ids), 254)]
    mean = torch.cat([model(torch.tensor([window]))[0][0] for window in windows]).mean(0)
    return mean / mean.norm()


def log_probability(name, prompt, response):
    """By the model's own loss. A response that does not fit goes on with half the limit as its context."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained(name), hf.AutoModelForCausalLM.from_pretrained(name)
    limit = model.config.n_positions
    context = [model.config.bos_token_id, *tokenizer(f"{prompt}\n").input_ids[-limit // 4 :]]
    rest, total = tokenizer(response).input_ids, 0
    count = len(rest)
    while rest:
        new, rest = rest[: limit - len(context)], rest[limit - len(context) :]
        total -= (
            len(new) * model(torch.tensor([context + new]), labels=torch.tensor([[-100] * len(context) + new])).loss
        )
        context = (context + new)[-limit // 2 :]
    return total / count


def logits(backbone, adapter):
    judge, encode = Judge(backbone).eval(), Encoding(backbone)
    judge.load(adapter)
    rows = [torch.tensor([encode(texts[:-1], texts[-1])]) for texts in JUDGED]
    return torch.cat([judge(ids, torch.ones_like(ids)) for ids in rows])


def rounded(values):
    return torch.stack(list(values)).double().round(decimals=6).tolist()


def expected(encoder, language_model, backbone, adapter):
    return {
        "embedding": rounded(embedding(encoder, PAIRS[0][1])),
        "am": rounded(embedding(encoder, prompt) @ embedding(encoder, response) for prompt, response in PAIRS),
        "fm": rounded(log_probability(language_model, prompt.strip(), response) for prompt, response in PAIRS),
        "logits": rounded(logits(backbone, adapter)),
    }


def make_tiny_models():
    torch.manual_seed(0)
    source = hf.AutoTokenizer.from_pretrained(ENCODERS / "roberta")
    config = hf.GPT2Config(len(source), n_positions=64, n_embd=16, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0)
    model = hf.GPT2LMHeadModel(config)
    for name, parameter in model.named_parameters():
        parameter.data = 0.25 * torch.randn_like(parameter) + ("ln_" in name and name.endswith("weight"))
    shutil.rmtree(FOLDER / "gpt2", ignore_errors=True)
    model.save_pretrained(FOLDER / "gpt2")
    (FOLDER / "gpt2/generation_config.json").unlink()
    markers = dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<s>")
    hf.GPT2Tokenizer(ENCODERS / "roberta/vocab.json", ENCODERS / "roberta/merges.txt", **markers).save_pretrained(
        FOLDER / "gpt2"
    )
    judge = Judge(str(ENCODERS / "roberta"))
    for parameter in judge.trained.values():
        parameter.data = 0.15 * torch.randn_like(parameter)
    judge.save(FOLDER / "adapter.safetensors")


@torch.no_grad()
def main():
    make_tiny_models()
    tiny = expected(ENCODERS / "bert", FOLDER / "gpt2", str(ENCODERS / "roberta"), FOLDER / "adapter.safetensors")
    real = expected(
        "sentence-transformers/all-MiniLM-L6-v2",
        "distilbert/distilgpt2",
        "FacebookAI/roberta-base",
        ROOT / "weights/quality.safetensors",
    )
    (FOLDER / "expected.json").write_text(json.dumps({"pairs": PAIRS, "judged": JUDGED, "tiny": tiny, "real": real}))


if __name__ == "__main__":
    main()
