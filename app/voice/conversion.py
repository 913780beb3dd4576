"""Turning a Whisper checkpoint into CTranslate2's format. Its own converter would need PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_SECONDS_A_TIMESTAMP = 0.02
# For each attention block: which of the checkpoint's projections make up each fused one.
_SELF_ATTENTION = (("q", "k", "v"), ("out",))
_CROSS_ATTENTION = (("q",), ("k", "v"), ("out",))


class Weights:
    """The part of a checkpoint under one name."""

    def __init__(self, tensors: dict[str, NDArray[Any]], name: str) -> None:
        self._tensors, self._name = tensors, name

    def __truediv__(self, part: object) -> "Weights":
        return Weights(self._tensors, f"{self._name}.{part}")

    @property
    def weight(self) -> NDArray[Any]:
        return self._tensors[f"{self._name}.weight"]

    @property
    def bias(self) -> NDArray[Any]:
        """Keys are projected without one, but are fused with projections that have one."""
        return self._tensors.get(f"{self._name}.bias", np.zeros_like(self.weight[..., 0]))


def convert(source: Path, target: Path) -> None:
    shape = json.loads((source / "config.json").read_bytes())
    if shape.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    model = Weights(load_file(source / "model.safetensors"), "model")
    spec = WhisperSpec(
        num_encoder_layers=shape["encoder_layers"],
        num_encoder_heads=shape["encoder_attention_heads"],
        num_decoder_layers=shape["decoder_layers"],
        num_decoder_heads=shape["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, model / "encoder")
    _fill_decoder(spec.decoder, model / "decoder")
    _fill_config(spec.config, json.loads((source / "generation_config.json").read_bytes()))
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", shape["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights / "conv1")
    _fill_linear(encoder.conv2, weights / "conv2")
    _fill_stack(encoder, weights)


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = (weights / "embed_tokens").weight
    _fill_stack(decoder, weights)


def _fill_stack(stack: Any, weights: Weights) -> None:
    stack.position_encodings.encodings = (weights / "embed_positions").weight
    for number, layer in enumerate(stack.layer):
        own = weights / "layers" / number
        _fill_attention(layer.self_attention, own, "self_attn", _SELF_ATTENTION)
        if hasattr(layer, "attention"):
            _fill_attention(layer.attention, own, "encoder_attn", _CROSS_ATTENTION)
        _fill_norm(layer.ffn.layer_norm, own / "final_layer_norm")
        _fill_linear(layer.ffn.linear_0, own / "fc1")
        _fill_linear(layer.ffn.linear_1, own / "fc2")
    _fill_norm(stack.layer_norm, weights / "layer_norm")


def _fill_attention(
    attention: Any, layer: Weights, name: str, fusions: tuple[tuple[str, ...], ...]
) -> None:
    _fill_norm(attention.layer_norm, layer / f"{name}_layer_norm")
    for linear, parts in zip(attention.linear, fusions, strict=True):
        _fill_linear(linear, *(layer / name / f"{part}_proj" for part in parts))


def _fill_linear(linear: Any, *parts: Weights) -> None:
    linear.weight = np.concatenate([part.weight for part in parts])
    linear.bias = np.concatenate([part.bias for part in parts])


def _fill_norm(norm: Any, weights: Weights) -> None:
    norm.gamma, norm.beta = weights.weight, weights.bias


def _fill_config(config: Any, generation: dict[str, Any]) -> None:
    config.suppress_ids = generation["suppress_tokens"]
    config.suppress_ids_begin = generation["begin_suppress_tokens"]
    config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    config.alignment_heads = generation.get("alignment_heads", [])


def _vocabulary(path: Path, size: int) -> list[str]:
    """Older tokenizers leave out the timestamps, which come last."""
    tokenizer = Tokenizer.from_file(str(path))
    listed = tokenizer.get_vocab_size()
    timestamps = (f"<|{step * _SECONDS_A_TIMESTAMP:.2f}|>" for step in range(size - listed))
    return [*(str(tokenizer.id_to_token(n)) for n in range(listed)), *timestamps]
