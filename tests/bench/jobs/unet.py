"""Denoising with the UNet of Stable Diffusion, made small."""

import torch
from common import DEVICE, release_gpu, take_gpu
from diffusers import DDIMScheduler, UNet2DConditionModel

torch.manual_seed(0)
unet = UNet2DConditionModel(
    block_out_channels=(64, 128),
    layers_per_block=1,
    down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
    up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
    cross_attention_dim=64,
)
unet = unet.to(DEVICE).eval()
unet = torch.compile(unet)
scheduler = DDIMScheduler()
scheduler.set_timesteps(40, DEVICE)
latents, prompt = torch.randn(2, 4, 32, 32).to(DEVICE), torch.randn(2, 16, 64).to(DEVICE)
with torch.no_grad():
    for index, time in enumerate(scheduler.timesteps):
        if index == 4:
            take_gpu()
        latents = scheduler.step(unet(latents, time, prompt).sample, time, latents).prev_sample
print(f"{latents.std():.2f}")
release_gpu()
