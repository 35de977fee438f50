"""The evidence model's networks. Each is defined here once and exported to ONNX."""

from typing import Any, NamedTuple, Self

import torch
from entmax import entmax15
from torch import Tensor, nn
from torch.nn import functional

from medspan.evidence.decoding import IMPOSSIBLE, MAX_RUN


class Outputs(NamedTuple):
    """Logits. The first three are those of `decoding.Scores`."""

    relevance: Tensor
    runs: Tensor
    answerable: Tensor
    edges: Tensor  # a piece opens or closes the answer to any question: teaches where topics change


class Embedder(nn.Module):
    """A sentence encoder: the mean of a text's token states, projected, at unit length.

    The projection starts as the identity, and only distillation changes it.
    """

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.projection = nn.Linear(encoder.config.hidden_size, encoder.config.hidden_size)
        nn.init.eye_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    def train(self, mode: bool = True) -> Self:
        """Without dropout: one pass over a teacher's vectors leaves nothing to overfit."""
        return super().train(False)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return functional.normalize(self.projection(mean), dim=-1)


class BiLSTM(nn.Module):
    """A residual BiLSTM layer that padding cannot reach, without the cost of packed sequences."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(width, width // 2, batch_first=True)
        self.back = nn.LSTM(width, width // 2, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        mirror = (present.sum(1, keepdim=True) - present.cumsum(1)).long()[..., None]
        backwards = self.back(states.gather(1, mirror.expand_as(states)))[0]
        backwards = backwards.gather(1, mirror.expand_as(backwards))
        mixed: Tensor = self.norm(states + torch.cat([self.ahead(states)[0], backwards], -1))
        return mixed


class RunHead(nn.Module):
    """Scores each piece, each run of pieces, and whether there is an answer at all."""

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(BiLSTM(width) for _ in range(layers))
        self.dropout = nn.Dropout(dropout)
        self.logits = nn.Linear(width, 6)
        self.lengths = nn.Parameter(torch.linspace(0, -0.3, MAX_RUN))
        self.answerable = nn.Sequential(nn.Linear(2 * width, 64), nn.GELU(), nn.Linear(64, 1))

    def forward(self, states: Tensor, follows: Tensor, present: Tensor) -> Outputs:
        for layer in self.layers:
            states = layer(self.dropout(states), present)
        logits = self.logits(self.dropout(states))
        relevance, opens, closes, inside = logits[..., :4].unbind(-1)

        # last[i, k] is the last piece of the run of k + 1 pieces that starts at piece i.
        last = torch.arange(states.shape[1], device=states.device)[:, None] + torch.arange(MAX_RUN).to(states.device)
        closes, inside, joined = (functional.pad(x, (0, MAX_RUN))[:, last] for x in (closes, inside, follows * present))
        joined = torch.cat([present[..., None], joined[..., 1:]], -1)
        runs = opens[..., None] + closes + 0.3 * inside.cumsum(-1) + 10 * self.lengths
        runs = runs.masked_fill((1 - joined).cumsum(-1) > 0, IMPOSSIBLE)

        absent = IMPOSSIBLE * (1 - present)
        likeliest = ((relevance.detach() + absent).softmax(-1)[..., None] * states).sum(1)
        summary = torch.cat([likeliest, (states + absent[..., None]).amax(1)], -1)
        return Outputs(relevance - 1.5, runs, self.answerable(summary)[:, 0] + 1, logits[..., 4:])


class Scout(nn.Module):
    """Scores a whole article from frozen sentence vectors and word matches."""

    def __init__(self, dimensions: int, features: int, width: int = 128, dropout: float = 0.2) -> None:
        super().__init__()
        self.scale = dimensions**0.5
        self.dropout = nn.Dropout(dropout)
        self.sentence = nn.Sequential(nn.Dropout(2 * dropout), nn.Linear(dimensions, 64))
        self.question = nn.Linear(dimensions, 64)
        self.meaning = nn.Linear(3 * 64, width)
        self.features = nn.Sequential(nn.Linear(features, width), nn.GELU(), nn.Linear(width, width))
        self.head = RunHead(width, 2, dropout)

    def forward(self, question: Tensor, vectors: Tensor, features: Tensor, follows: Tensor, present: Tensor) -> Outputs:
        centre = vectors.sum(1) / present.sum(1, keepdim=True)
        sentence = self.sentence((vectors - 0.7 * centre[:, None]) * self.scale)
        asked = self.question(self.dropout(question - 0.7 * centre) * self.scale)[:, None].expand_as(sentence)
        meaning = torch.cat([sentence, sentence * asked, 0.3 * asked], -1)
        states = 0.5 * self.meaning(self.dropout(meaning)) + 3 * self.features(features)
        outputs: Outputs = self.head(states, follows, present)
        return outputs


class Scouts(nn.Module):
    """The mean of several scouts, each trained without one fold of the articles."""

    def __init__(self, members: list[Scout]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, *inputs: Tensor) -> Outputs:
        each = [member(*inputs) for member in self.members]
        return Outputs(*(torch.stack(logits).mean(0) for logits in zip(*each, strict=True)))


class QueSemKnow(nn.Module):
    """The reader of Tiwari et al. 2023, section 4.3, equations 1 to 8.

    Departures: the scout's features join each pooled sentence, attention between sentences is a
    scaled dot product, and a BiLSTM that also scores whole runs replaces the last linear layer.
    """

    def __init__(self, encoder: Any, features: int, width: int = 192, dropout: float = 0.1) -> None:
        super().__init__()
        self.encoder = encoder
        self.has_segments = getattr(encoder.config, "type_vocab_size", 2) > 1
        hidden = encoder.config.hidden_size
        self.token_attention = nn.Sequential(nn.Linear(hidden, 64), nn.Tanh(), nn.Linear(64, 1, bias=False))
        self.sentence = nn.Sequential(nn.Dropout(dropout), nn.Linear(3 * hidden, width), nn.LayerNorm(width))
        self.features = nn.Sequential(nn.Linear(features + 2, width), nn.GELU(), nn.Linear(width, width))
        self.between = nn.Linear(width, 3 * width)
        self.scale = width**-0.5
        self.head = RunHead(width, 1, dropout)

    def train(self, mode: bool = True) -> Self:
        """Leave out the encoder's attention dropout, which makes a step on a CPU half as long again."""
        super().train(mode)
        for module in self.encoder.modules():
            module.training = mode and isinstance(module, nn.Dropout)
        return self

    def forward(
        self,
        ids: Tensor,
        segments: Tensor,
        mask: Tensor,
        members: Tensor,
        features: Tensor,
        follows: Tensor,
        present: Tensor,
    ) -> Outputs:
        extra = {"token_type_ids": segments} if self.has_segments else {}
        tokens = self.encoder(input_ids=ids, attention_mask=mask, **extra).last_hidden_state
        # The head stays in fp32 under autocast: entmax's threshold is lost in 8 bits of mantissa.
        with torch.autocast(ids.device.type, enabled=False):
            tokens = tokens.float()
            weights = (self.token_attention(tokens).transpose(1, 2) + IMPOSSIBLE * (1 - members)).softmax(-1)
            pooled = weights @ tokens  # equations 1 to 3
            first = (members * (members.cumsum(-1) == 1)) @ tokens
            sentences = self.sentence(torch.cat([pooled, first, tokens[:, :1].expand_as(pooled)], -1))
            gaps = torch.stack([follows, functional.pad(follows[:, 1:], (0, 1))], -1)
            sentences = sentences + 2 * self.features(torch.cat([features, gaps], -1))

            queries, keys, values = self.between(sentences).chunk(3, -1)
            affinity = self.scale * queries @ keys.transpose(1, 2) + IMPOSSIBLE * (1 - present[:, None])
            sentences = sentences + entmax15(affinity, dim=-1) @ values  # equations 4 to 7
            outputs: Outputs = self.head(sentences, follows, present)
        return outputs
