"""Build a small real model and serve it with llama.cpp, to test the wire against.

    pip install gguf safetensors huggingface_hub
    python scripts/llama_server.py build smollm2.gguf
    python scripts/llama_server.py serve smollm2.gguf --port 8080

`serve` needs llama-server on the PATH (conda-forge's llama.cpp has it). The model is
SmolLM2-135M-Instruct, by Hugging Face, under Apache-2.0. It is far too small to judge prose.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download(name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def describe_tokeniser(writer, config):
    from gguf import TokenType

    tokeniser = json.loads(download("tokenizer.json"))
    by_id = {number: token for token, number in tokeniser["model"]["vocab"].items()}
    special = {token["id"] for token in tokeniser["added_tokens"] if token["special"]}
    ids = range(len(by_id))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in ids])
    writer.add_token_types([TokenType.CONTROL if n in special else TokenType.NORMAL for n in ids])
    writer.add_token_merges(tokeniser["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])


def weights(config):
    import numpy as np
    import safetensors

    head = config["hidden_size"] // config["num_attention_heads"]
    # Transformers pairs a head's row i with row i + head/2; llama.cpp pairs neighbours.
    neighbours = np.arange(head).reshape(2, -1).T.ravel()
    for name, stored in safetensors.deserialize(download("model.safetensors")):
        # A bfloat16 is the upper half of a float32.
        halves = np.zeros((len(stored["data"]) // 2, 2), "<u2")
        halves[:, 1] = np.frombuffer(stored["data"], "<u2")
        values = halves.view("<f4").reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            rows = np.arange(len(values)).reshape(-1, head)[:, neighbours]
            values = values[rows.ravel()]
        yield name, values


def build(path):
    import gguf

    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(path, "llama")
    describe_network(writer, config)
    describe_tokeniser(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    for name, values in weights(config):
        new_name = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(new_name, values)
        else:
            writer.add_tensor(new_name, gguf.quantize(values, eight_bit), raw_dtype=eight_bit)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def serve(path, port, context, threads):
    program = shutil.which("llama-server") or sys.exit("llama-server is not on the PATH.")
    settings = {"--host": "127.0.0.1", "--port": port, "-c": context, "-t": threads, "-np": 1}
    words = [str(word) for pair in settings.items() for word in pair]
    os.execv(program, [program, "-m", str(path), "--alias", "smollm2", *words])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["build", "serve"])
    parser.add_argument("model", type=Path)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--context", type=int, default=8192)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    if options.action == "build":
        build(options.model)
    else:
        serve(options.model, options.port, options.context, options.threads)
