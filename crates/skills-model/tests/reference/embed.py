"""Prints ONNX Runtime's vector for each line of standard input, as the example `embed` prints ours.

    pip install onnxruntime 'tokenizers<1'
    python3 embed.py model.onnx tokenizer.json < texts.txt > vectors.jsonl

`vectors.jsonl` was made with onnx/model.onnx of Xenova/all-MiniLM-L6-v2, which is not quantized.
"""

import json
import sys
import time

import numpy
import onnxruntime
from tokenizers import Tokenizer

MAX_TOKENS = 256


def main(model_file: str, tokenizer_file: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model_file, options)
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)

    start = time.process_time()
    for line in sys.stdin:
        # One text at a time needs no padding.
        ids = numpy.array([tokenizer.encode(line.rstrip("\n")).ids])
        inputs = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        vector = session.run(None, inputs)[0][0].mean(axis=0)
        vector /= numpy.linalg.norm(vector)
        print(json.dumps([round(value, 4) for value in vector.tolist()], separators=(",", ":")))
    print(f"{time.process_time() - start:.2f} s of CPU, without loading", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
