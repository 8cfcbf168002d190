"""Event centrality (CHEER, section 3.3)."""

from torch import Tensor, nn

POSITIONS = 32
DEGREES = 16


class Centrality(nn.Module):
    """Equation 2, and the central-event logit. Position and degree are clamped to their tables."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.position = nn.Embedding(POSITIONS, channels)
        self.degree = nn.Embedding(DEGREES, channels)
        self.central = nn.Linear(channels, 1)
        for table in (self.position, self.degree):
            nn.init.normal_(table.weight, std=0.1)

    def forward(self, events: Tensor, sentence: Tensor, degree: Tensor) -> tuple[Tensor, Tensor]:
        """``[n, channels]`` centrality-aware embeddings, and ``[n]`` logits."""
        aware = events + self.position(sentence.clamp(max=POSITIONS - 1)) + self.degree(degree.clamp(max=DEGREES - 1))
        return aware, self.central(aware).squeeze(1)
