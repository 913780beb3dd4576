"""Download a small Llama-shaped model and convert it for llama-server, once."""

import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy the bfloat16 that the weights are stored in)
from huggingface_hub import snapshot_download
from safetensors import safe_open

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def prepared_weights(folder):
    path = folder / f"{MODEL.rpartition('/')[2]}.gguf"
    if not path.exists():
        files = ["*.json", "merges.txt", "model.safetensors"]
        source = snapshot_download(MODEL, allow_patterns=files, cache_dir=folder)
        _convert(Path(source), unfinished := path.with_suffix(".part"))
        unfinished.rename(path)
    return path


def _convert(source, target):
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for add, key in {
        writer.add_block_count: "num_hidden_layers",
        writer.add_context_length: "max_position_embeddings",
        writer.add_embedding_length: "hidden_size",
        writer.add_feed_forward_length: "intermediate_size",
        writer.add_head_count: "num_attention_heads",
        writer.add_head_count_kv: "num_key_value_heads",
        writer.add_layer_norm_rms_eps: "rms_norm_eps",
        writer.add_rope_freq_base: "rope_theta",
    }.items():
        add(config[key])
    _add_vocabulary(writer, source)
    _add_tensors(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, source):
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    tokens = sorted(ids := tokenizer["model"]["vocab"], key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def _add_tensors(writer, source, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {
        "q_proj": config["num_attention_heads"],
        "k_proj": config["num_key_value_heads"],
    }
    quantised = gguf.GGMLQuantizationType.Q8_0
    with safe_open(source / "model.safetensors", "numpy") as weights:
        for stored in weights.offset_keys():
            tensor, name = (
                weights.get_tensor(stored).astype("float32"),
                names.get_name(stored, (".weight",)),
            )
            if heads := rotary_heads.get(stored.split(".")[-2]):
                # llama.cpp wants each head's two rotary halves interleaved.
                tensor = (
                    tensor.reshape(heads, 2, -1, tensor.shape[1])
                    .swapaxes(1, 2)
                    .reshape(tensor.shape)
                )
            if tensor.ndim == 1:
                writer.add_tensor(name, tensor)
            else:
                writer.add_tensor(name, gguf.quantize(tensor, quantised), raw_dtype=quantised)
