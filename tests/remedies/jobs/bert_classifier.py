"""Fine-tunes BERT on batches that are padded to their longest text, and evaluates it."""

import torch
from transformers import BertConfig, BertForSequenceClassification

torch.manual_seed(0)
config = BertConfig(
    vocab_size=100, hidden_size=32, num_hidden_layers=3, num_attention_heads=2, intermediate_size=64
)
config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
model = BertForSequenceClassification(config)
optimizer = torch.optim.AdamW(model.parameters(), 1e-3)
model = torch.compile(model, backend="aot_eager")


def batch(*lengths):
    rows = [torch.randint(1, 100, (length,)) for length in lengths]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    return {"input_ids": ids, "attention_mask": ids != 0, "labels": ids[:, 0] % 2}


for lengths in [(9, 12, 7), (15, 4, 8), (6, 10, 11), (13, 5)]:
    model(**batch(*lengths)).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
model.eval()
with torch.no_grad():
    print([round(model(**batch(*each)).loss.item(), 4) for each in [(8, 9, 14), (7, 3, 5)]])
