"""A LightningModule that logs its loss and a metric, compiled whole."""

import lightning
import torch
import torchmetrics
from common import release_gpu, take_gpu
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Classifier(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.net = nn.Sequential(
            nn.Linear(64, 256), nn.GELU(), nn.LayerNorm(256), nn.Linear(256, 10)
        )
        self.accuracy = torchmetrics.Accuracy("multiclass", num_classes=10)

    def training_step(self, batch, index):
        inputs, labels = batch
        logits = self.net(inputs)
        loss = nn.functional.cross_entropy(logits, labels)
        self.accuracy(logits, labels)
        self.log("loss", loss)
        self.log("accuracy", self.accuracy, on_epoch=True)
        return loss

    def on_train_batch_end(self, outputs, batch, index):
        if index == 12:
            take_gpu()

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters())


lightning.seed_everything(0, verbose=False)
model = Classifier()
model = torch.compile(model)
data = DataLoader(TensorDataset(torch.randn(3200, 64), torch.randint(10, (3200,))), 32)
trainer = lightning.Trainer(
    max_epochs=1,
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
)
trainer.fit(model, data)
release_gpu()
print(f"{trainer.callback_metrics['loss']:.3f}")
