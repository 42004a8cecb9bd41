"""What one would write without vistax. Usage: twenty_lines.py IMAGES MODEL_FOLDER THREADS"""

import sys
from pathlib import Path

import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from transformers import AutoImageProcessor, AutoModel

images, weights, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
processor, network = AutoImageProcessor.from_pretrained(weights), AutoModel.from_pretrained(weights)
paths, vectors = sorted(Path(images).glob("*/*")), []
with torch.inference_mode():
    for first in range(0, len(paths), 8):
        pictures = [Image.open(path).convert("RGB") for path in paths[first : first + 8]]
        vectors.append(network(**processor(pictures, return_tensors="pt")).pooler_output)
rows = torch.nn.functional.normalize(torch.cat(vectors)).numpy()
LogisticRegression(C=100, max_iter=1000).fit(rows, [path.parent.name for path in paths])
