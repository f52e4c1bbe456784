"""Finds the faulty layers of a ported transformer in one run.

python transformer.py --bugs                    # names the two faulty modules
python transformer.py --bugs --dtype bfloat16   # the same two, in spite of the rounding
python transformer.py --dtype bfloat16          # the clean port passes
"""

import argparse
import sys
from dataclasses import dataclass

import torch
from torch import Tensor, nn

import assay.torch


@dataclass(frozen=True)
class Config:
    vocabulary: int = 256
    width: int = 64
    heads: int = 4
    layers: int = 3
    length: int = 32


class Attention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.scale = (config.width // config.heads) ** -0.5
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.out = nn.Linear(config.width, config.width)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(
            query, key, value, is_causal=True, scale=self.scale
        )
        return self.out(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.norm1, self.attention = nn.LayerNorm(config.width), Attention(config)
        self.norm2 = nn.LayerNorm(config.width)
        self.mlp = nn.Sequential(
            nn.Linear(config.width, 4 * config.width), nn.GELU(), nn.Linear(4 * config.width, config.width)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.tokens = nn.Embedding(config.vocabulary, config.width)
        self.positions = nn.Embedding(config.length, config.width)
        self.blocks = nn.Sequential(*(Block(config) for _ in range(config.layers)))
        self.head = nn.Linear(config.width, config.vocabulary)

    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.blocks(self.tokens(ids) + self.positions(torch.arange(ids.shape[1]))))


def ported(reference: Transformer, config: Config, dtype: str, with_bugs: bool) -> nn.Module:
    port = Transformer(config)
    port.load_state_dict(reference.state_dict())
    if with_bugs:
        port.blocks[0].attention.scale = 1.0
        port.blocks[2].mlp[1] = nn.SiLU()
    return port.to(getattr(torch, dtype))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--dtype", choices=["float32", "bfloat16"], default="float32", help="of the port")
    parser.add_argument("--bugs", action="store_true", help="drop a scale, and use a wrong activation")
    options = parser.parse_args()
    torch.manual_seed(0)
    config = Config()
    reference = Transformer(config)
    port = ported(reference, config, options.dtype, options.bugs)
    ids = torch.randint(config.vocabulary, (2, config.length))

    # One module's rounding in bfloat16 is about 0.3%, and resync keeps it from adding up.
    rel_l2 = 1e-2 if options.dtype == "bfloat16" else 1e-6
    report = assay.torch.compare_modules(reference, port, ids, rel_l2=rel_l2, allow_type_change=True)
    print(report)
    return 0 if report.same else 1


if __name__ == "__main__":
    sys.exit(main())
