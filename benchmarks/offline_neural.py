"""Would a small neural encoder add to the offline judge? English only.

    pip install onnxruntime "tokenizers<1" huggingface_hub
    python benchmarks/offline_neural.py FOLDER

The encoder reads the text as written, so subject and names can help it, and the weight of the
mixture is the best one for these very trials. Both flatter it.
"""

import sys
import time
from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from offline_trials import author_cases, background_of, print_table, split_scores
from tokenizers import Tokenizer

from samehand.judges.offline.profile import Profile
from samehand.stats.verification import auc

MODEL = "Xenova/all-MiniLM-L6-v2"
GROUPS = ("en literature", "en-modern one site")


def load_encoder():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.no_padding()

    @cache
    def encode(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return session.run(None, inputs)[0][0].mean(axis=0)

    return encode


def measure(folder, group, cases, encode):
    background = [[encode(t) for t in texts[::2]] for texts in background_of(folder, "en", group)]
    centre = np.mean([vector for author in background for vector in author], axis=0)
    deviations = np.vstack([author - np.mean(author, axis=0) for author in background])
    # Whitening within authors plays down what changes between one author's passages.
    variances, axes = np.linalg.eigh(np.cov(deviations.T))
    whitening = axes / np.sqrt(variances + variances.mean())

    def unit(texts):
        vector = (np.mean([encode(text) for text in texts], axis=0) - centre) @ whitening
        return vector / np.linalg.norm(vector)

    neural = [np.array([unit([t]) @ unit(case.exemplars) for t in case.passages]) for case in cases]
    ours = [[a.llr for a in Profile(case.exemplars, "en").assess(case.passages)] for case in cases]
    (own, others), (neural_own, neural_others) = (split_scores(cases, s) for s in (ours, neural))
    mixed = max(auc(own + w * neural_own, others + w * neural_others) for w in range(13))
    return [group, *(f"{x:.3f}" for x in (auc(own, others), auc(neural_own, neural_others), mixed))]


def main(folder):
    encode, groups = load_encoder(), author_cases(folder, "en")
    start = time.process_time()
    rows = [measure(folder, group, groups[group], encode) for group in GROUPS]
    print_table("AUC", ["", "offline", "MiniLM", "Best mixture"], rows)
    print(f"\n{encode.cache_info().currsize / (time.process_time() - start):.0f} passages a second")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
