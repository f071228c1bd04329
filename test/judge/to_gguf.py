"""Converts SmolLM2 from BF16 safetensors to an F32 GGUF file for llama.cpp, without torch.

Usage: python to_gguf.py FOLDER OUT.gguf
"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np

folder, out = Path(sys.argv[1]), sys.argv[2]
config, tokenizer, chat = (
    json.loads((folder / name).read_text()) for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
)
heads, key_heads, layers = config["num_attention_heads"], config["num_key_value_heads"], config["num_hidden_layers"]

writer = gguf.GGUFWriter(out, "llama")
writer.add_block_count(layers)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(key_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_rope_dimension_count(config["hidden_size"] // heads)
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(vocabulary)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in vocabulary])
writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

raw = np.memmap(folder / "model.safetensors", np.uint8, "r")
data_start = 8 + struct.unpack("<Q", raw[:8])[0]
tensors = json.loads(bytes(raw[8:data_start]))
tensors.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
for name, tensor in tensors.items():
    assert tensor["dtype"] == "BF16"
    start, end = (data_start + offset for offset in tensor["data_offsets"])
    values = np.asarray(raw[start:end]).view(np.uint16).reshape(tensor["shape"])
    rotated_heads = heads if "q_proj" in name else key_heads if "k_proj" in name else 0
    if rotated_heads:
        # llama.cpp interleaves the two halves of each rotary pair.
        values = values.reshape(rotated_heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    widened = (values.astype(np.uint32) << 16).view(np.float32)
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), widened)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
