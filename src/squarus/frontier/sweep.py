"""Runs one strip from its first states to its counts, whole or in blocks."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from squarus.frontier.blocks import Phase, combine, next_phase, split
from squarus.frontier.layers import (
    GROUPS,
    STATES,
    Layer,
    from_arrays,
    layer_of,
    sort_groups,
    to_arrays,
)
from squarus.frontier.stepper import Stepper
from squarus.frontier.steps import Strip
from squarus.running.jobs import Snapshot

_LEAST_BLOCKS = 16
_BLOCKS_A_THREAD = 4


class Sweep:
    """A strip partway through its steps.

    Both ways to run it yield often, and say each time whether a snapshot can be taken.
    """

    def __init__(self, strip: Strip, saved: Snapshot | None = None) -> None:
        self.strip = strip
        self.position = self.work = 0
        self.counts = [0] * (strip.rules.budget + 1)
        """The shapes finished so far, by size."""
        self._of_thread = threading.local()
        if saved is None:
            self._pieces = [layer_of(strip.starts, strip.rules.budget)]
        else:
            self._restore(saved)

    def run_whole(self, compile: bool = True) -> Iterator[bool]:
        """Take all steps on one layer, which is the least work."""
        if self._pieces:
            stepper = Stepper(self.strip, self._take(self._pieces), self.position, compile)
            for _ in stepper.run(len(self.strip.steps)):
                self._add(*stepper.take_results())
                self.position = stepper.position
                self._pieces = [stepper.layer] if stepper.layer.used[GROUPS] else []
                yield True
                # Let go of the layer, which the stepper may be about to outgrow.
                self._pieces = []

    def run_in_blocks(self, threads: int) -> Iterator[bool]:
        """Take all steps a phase at a time, on several threads or in less memory."""
        block_count = max(_LEAST_BLOCKS, _BLOCKS_A_THREAD * threads)
        phase = next_phase(self.strip, self.position)
        blocks: dict[int, list[Layer]] = defaultdict(list)
        while self._pieces:
            for block, piece in split(self._pieces.pop(), phase, block_count).items():
                blocks[block].append(piece)
        pool = ThreadPoolExecutor(threads)
        try:
            while blocks:
                following = next_phase(self.strip, phase.end)
                waiting = sorted(blocks.values(), key=_states, reverse=True)
                blocks, self._pieces = defaultdict(list), []
                arguments = phase, following, block_count
                for future in [pool.submit(self._run_block, each, *arguments) for each in waiting]:
                    results, pieces = future.result()
                    self._add(*results)
                    for block, piece in pieces.items():
                        blocks[block].append(piece)
                    pieces.clear()
                    yield False
                self.position, phase = phase.end, following
                self._pieces = [piece for block_pieces in blocks.values() for piece in block_pieces]
                yield True
        finally:
            pool.shutdown(cancel_futures=True)

    def _run_block(
        self, pieces: list[Layer], phase: Phase, following: Phase, block_count: int
    ) -> tuple[tuple[list[int], int], dict[int, Layer]]:
        # Each thread keeps its arrays from block to block: fresh pages cost as much as the steps.
        stepper = getattr(self._of_thread, "stepper", None)
        layer = self._take(pieces, stepper.layer if stepper else None)
        if stepper is None:
            stepper = self._of_thread.stepper = Stepper(self.strip, layer, self.position, True)
        stepper.layer, stepper.position = layer, self.position
        for _ in stepper.run(phase.end):
            pass
        return stepper.take_results(), split(stepper.layer, following, block_count)

    def _take(self, pieces: list[Layer], room: Layer | None = None) -> Layer:
        """Use up `pieces`, so that their memory goes as soon as it can."""
        layer = combine(pieces, room)
        pieces.clear()
        sort_groups(layer, self.strip.step(self.position))
        return layer

    def _add(self, counts: list[int], work: int) -> None:
        self.work += work
        self.counts = [ours + new for ours, new in zip(self.counts, counts, strict=True)]

    def snapshot(self) -> Snapshot:
        """Return views of everything that the sweep needs to carry on."""
        return {
            "progress": np.array([self.position, self.work, len(self._pieces)]),
            "finished": np.array([str(count) for count in self.counts]),
        } | {
            f"{name}-{number}": array
            for number, piece in enumerate(self._pieces)
            for name, array in to_arrays(piece).items()
        }

    def _restore(self, saved: Snapshot) -> None:
        self.position, self.work, pieces = saved["progress"].tolist()
        self.counts = [int(count) for count in saved["finished"]]
        self._pieces = [
            from_arrays({name: saved[f"{name}-{number}"] for name in Layer._fields})
            for number in range(pieces)
        ]


def _states(pieces: list[Layer]) -> int:
    return sum(int(piece.used[STATES]) for piece in pieces)
