"""Collects the sentences that tell where a run differs from freqtrade's. Every
result shows them.
"""

from lockstep._tracing.refusal import here

collected: dict[str, None] = {}


def note(predicate: str) -> None:
    """Adds a sentence about the line that is being traced."""
    place = here()
    collected[f"{place.brief if place else 'the strategy'} {predicate}"] = None


def remark(sentence: str) -> None:
    collected[sentence] = None
