"""Samples from a UNet of diffusers, with the scheduler's step inside the compiled function."""

import torch
from diffusers import EulerDiscreteScheduler, UNet2DModel

torch.manual_seed(0)
unet = UNet2DModel(
    sample_size=8,
    block_out_channels=(8, 16),
    layers_per_block=1,
    norm_num_groups=4,
    down_block_types=("DownBlock2D", "DownBlock2D"),
    up_block_types=("UpBlock2D", "UpBlock2D"),
).eval()
scheduler = EulerDiscreteScheduler()
scheduler.set_timesteps(10)


@torch.compile(backend="aot_eager")
def denoise(image, t):
    noise = unet(scheduler.scale_model_input(image, t), t).sample
    return scheduler.step(noise, t, image).prev_sample


image = torch.randn(2, 3, 8, 8) * scheduler.init_noise_sigma
with torch.no_grad():
    for t in scheduler.timesteps:
        image = denoise(image, t)
print(round(image.std().item(), 2))
