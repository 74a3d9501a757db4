"""A variational autoencoder under Lightning, whose KL weight rises with the step."""

import lightning
import torch
from torch import nn


class VAE(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(20, 16), nn.ReLU(), nn.Linear(16, 8))
        self.decoder = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 20))

    def training_step(self, batch):
        mean, log_variance = self.encoder(batch).chunk(2, -1)
        latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        kl = (mean.square() + log_variance.exp() - log_variance - 1).mean() / 2
        weight = min(1.0, self.global_step / 20)
        loss = nn.functional.mse_loss(self.decoder(latent), batch) + weight * kl
        self.log("loss", loss)
        return loss

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


torch.manual_seed(0)
model = VAE()
model = torch.compile(model, backend="aot_eager")
quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
trainer = lightning.Trainer(max_epochs=1, enable_model_summary=False, **quiet)
trainer.fit(model, torch.utils.data.DataLoader(torch.randn(96, 20), batch_size=8))
print(round(trainer.callback_metrics["loss"].item(), 4))
