"""A set gains a member."""

import torch


@torch.compile
def augment(x, enabled):
    return x.flip(0) if "flip" in enabled else x + 0


results = [augment(torch.randn(4), enabled) for enabled in ({"crop"}, {"crop", "flip"})]

# kind: recompile
# advice: keys
# place: "flip" in enabled
