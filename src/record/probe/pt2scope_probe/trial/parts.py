"""Describes the parts of a module, from which `try` chooses what to compile.

A part's `weight` is its share of the layers that have parameters. Compile time follows the number
of layers, and not their size.
"""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from torch import nn

INDEX = re.compile(r"(^|\.)\d+(\.|$)")
LISTS = (nn.ModuleList, nn.ModuleDict, nn.ParameterList, nn.ParameterDict)  # are never called


def expression(path: str) -> str:
    """Gives `.layers[0].mlp` for `layers.0.mlp`."""
    return "".join(
        f".{name}" if name.isidentifier() else f"[{name if name.isdigit() else repr(name)}]"
        for name in filter(None, path.split("."))
    )


def layer_count(module: nn.Module) -> int:
    return sum(bool(each._parameters) for each in module.modules())


def is_built_in(module: nn.Module) -> bool:
    return bool(type(module).forward.__module__.startswith("torch."))


def is_inside(path: str, outer: str) -> bool:
    return path.startswith(outer + ".")


def shapes_of(module: nn.Module) -> tuple[object, ...]:
    sizes = [None if nn.parameter.is_lazy(each) else each.shape for each in module.parameters()]
    return type(module), *sizes


class Parts:
    def __init__(self, root: nn.Module) -> None:
        self.root = root
        self.layers = max(layer_count(root), 1)
        self.modules = {
            path: module
            for path, module in root.named_modules()
            if path and not isinstance(module, LISTS)
        }
        # A module inside a list is one part with the others of its class.
        self.paths: dict[str, list[str]] = defaultdict(list)
        for path, module in self.modules.items():
            if not INDEX.search(path):
                self.paths[path].append(path)
            elif not is_built_in(module):
                self.paths[type(module).__name__].append(path)

    def names(self) -> dict[int, str]:
        """The name of each module's part, by the module's id."""
        return {id(self.modules[p]): name for name, paths in self.paths.items() for p in paths}

    def select(self, paths: list[str]) -> dict[str, Any]:
        """Names these modules in the shortest way: one path, a whole list, or their classes."""
        modules = [self.modules[path] for path in paths]
        parent = paths[0].rpartition(".")[0]
        holder = self.root.get_submodule(parent)
        is_list = isinstance(holder, (nn.ModuleList, nn.Sequential)) and list(holder) == modules
        return {
            "path": expression(paths[0]) if len(paths) == 1 else None,
            "list": expression(parent) if is_list and len(paths) > 1 else None,
            "classes": sorted({type(module).__name__ for module in modules}),
            "count": len(modules),
            "kinds": len(set(map(shapes_of, modules))),
            "weight": sum(map(layer_count, modules)) / self.layers,
            "built_in": any(map(is_built_in, modules)),
        }

    def repeats(self) -> list[list[str]]:
        """The paths of each class's instances, those that would save the most compiles first."""
        groups: dict[object, list[str]] = defaultdict(list)
        for path, module in self.modules.items():
            if INDEX.search(path) and layer_count(module) > 1:
                # The class of a Sequential says nothing, so only its siblings are like it.
                place = path.rpartition(".")[0] if type(module) is nn.Sequential else None
                group = groups[type(module), place]
                if not (group and is_inside(path, group[-1])):
                    group.append(path)
        savings = []
        for paths in groups.values():
            found = self.select(paths)
            if found["list"] or "Sequential" not in found["classes"]:
                savings.append((found["weight"] * (1 - found["kinds"] / found["count"]), paths))
        # Of a block and its inner part, the block is better unless the part saves much more.
        savings.sort(key=lambda each: -each[0] * 0.95 ** each[1][0].count("."))
        return [paths for saving, paths in savings if saving > 0]

    def blocks(self) -> list[str]:
        chosen: list[str] = []
        for paths in self.repeats():
            overlaps = any(is_inside(a, b) or is_inside(b, a) for a in paths for b in chosen)
            has_sequential = any(type(self.modules[p]) is nn.Sequential for p in chosen + paths)
            if not chosen or not (overlaps or has_sequential):
                chosen += paths
        return chosen

    def beside(self, blocks: list[str]) -> list[str]:
        """The outermost modules with parameters that neither hold a block nor are in one."""
        rest: list[str] = []
        for path, module in self.modules.items():
            is_taken = any(path == each or is_inside(path, each) for each in blocks + rest)
            if not is_taken and layer_count(module) and not any(is_inside(b, path) for b in blocks):
                rest.append(path)
        return rest

    def describe(self) -> dict[str, Any]:
        blocks = self.blocks()
        return {
            "parts": {name: self.select(paths) for name, paths in self.paths.items()},
            "blocks": self.select(blocks) if blocks else None,
            "rest": list(map(expression, self.beside(blocks))) if blocks else [],
        }
