"""Transcription with a Whisper, in batches of two."""

import torch
from common import DEVICE, release_gpu, take_gpu
from transformers import WhisperConfig, WhisperForConditionalGeneration

torch.manual_seed(0)
config = WhisperConfig(
    encoder_layers=2, decoder_layers=2, d_model=192, max_source_positions=200, init_std=0.2
)
model = WhisperForConditionalGeneration(config).to(DEVICE).eval()
model.forward = torch.compile(model.forward)
for index in range(6):
    if index == 2:
        take_gpu()
    features = torch.randn(2, 80, 400).to(DEVICE)
    print(model.generate(features, max_new_tokens=24, min_new_tokens=24).tolist())
release_gpu()
