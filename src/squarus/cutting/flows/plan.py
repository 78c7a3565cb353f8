"""Turns a graph into steps, one a vertex, on a boundary that is kept as two stacks of slots.

A step takes slots from the tops of the stacks and puts others back. Each stack is kept in order
of when its slots are next needed, so the slots beside the next vertex are always on top.
"""

from collections.abc import Sequence
from typing import NamedTuple

from squarus.cutting.flows.gates import PORTS, Gate, Outlet, Ports


class Vertex(NamedTuple):
    """A vertex of a graph, which is a sequence of them in the order of the sweep."""

    edges: dict[int, tuple[int, int]]
    """For each port with an edge, the vertex at its other end and the port there."""
    exits: Ports
    is_source: bool
    line: int
    """Which pass across the graph takes it. Each pass empties one stack and fills the other."""


class Stack(NamedTuple):
    """How many of a stack's slots can hold three values, and how many four."""

    narrow: int = 0
    wide: int = 0

    def plus(self, ports: int, slots: int = 1) -> Stack:
        """Return the stack with more slots of this many ports."""
        return Stack(self.narrow + slots * (ports == 1), self.wide + slots * (ports > 1))


Tops = tuple[tuple[int, int], ...]
"""The slots on top of a stack, from the lowest up: each one's number in the gate, and its ports."""


class Boundary(NamedTuple):
    """The boundary between two steps."""

    stacks: tuple[Stack, Stack]
    net_flows: tuple[int, ...]
    """What the flows may add up to: 1 once the source is behind, less 1 once the path has left."""


class Step(NamedTuple):
    """Everything that the arithmetic needs to know about one vertex."""

    gate: Gate
    untouched: tuple[Stack, Stack]
    taken: tuple[Tops, Tops]
    put: tuple[Tops, Tops]
    before: Boundary
    after: Boundary


class _Slot(NamedTuple):
    vertex: int
    ports: Ports
    needed: int


def _adjoins(ports: Ports, port: int) -> bool:
    return any((port - other) % PORTS in (1, PORTS - 1) for other in ports)


def _gate(graph: Sequence[Vertex], now: int, slots: list[_Slot]) -> Gate:
    """Return the gate of vertex `now`, and change `slots` to what they are after it."""
    ports_before = [slot.ports for slot in slots]
    inlets = tuple(number for number, slot in enumerate(slots) if slot.vertex == now)
    outlets = []
    for port, (far, far_port) in graph[now].edges.items():
        if far < now:
            continue
        shared = (n for n, s in enumerate(slots) if s.vertex == far and _adjoins(s.ports, far_port))
        number = next(shared, len(slots))
        if number == len(slots):
            slots.append(_Slot(far, (), now))
            ports_before.append(())
        slots[number] = _Slot(far, (*slots[number].ports, far_port), now)
        outlets.append(Outlet(port, number, far_port, graph[far].is_source))
    for number, slot in enumerate(slots):
        beside = (slot.vertex, *(near for near, _ in graph[slot.vertex].edges.values()))
        slots[number] = slot._replace(needed=min((v for v in beside if v > now), default=now))
    vertex = graph[now]
    return Gate(vertex.is_source, tuple(ports_before), inlets, tuple(outlets), vertex.exits)


def _lift(stack: list[_Slot], time: int) -> list[_Slot]:
    """Remove and return the slots that are needed before this time."""
    lifted = [slot for slot in stack if slot.needed < time]
    del stack[len(stack) - len(lifted) :]
    return lifted


def _step_slots(
    graph: Sequence[Vertex], now: int, stacks: tuple[list[_Slot], list[_Slot]]
) -> tuple[Gate, list[Tops], list[Tops]]:
    """Move the stacks past vertex `now`; return its gate, and the slots taken and put."""
    line = graph[now].line
    behind, ahead = line % 2, 1 - line % 2
    taken = [_lift(stack, now + 1) for stack in stacks]
    while True:
        slots = taken[0] + taken[1]
        gate = _gate(graph, now, slots)
        # A slot for the next pass stays behind. Others go ahead, unless they would block it.
        room = stacks[ahead][-1].needed if stacks[ahead] else len(graph)
        put: list[Tops] = [(), ()]
        for number, slot in sorted(enumerate(slots), key=lambda item: -item[1].needed):
            if number not in gate.inlets:
                stays = slot.needed > room or graph[slot.needed].line == line + 1
                put[behind if stays else ahead] += ((number, len(slot.ports)),)
        # Slots behind that are needed sooner than the new ones get carried along on top.
        carried = _lift(stacks[behind], max((slots[n].needed for n, _ in put[behind]), default=0))
        if not carried:
            break
        taken[behind][:0] = carried
    for stack, tops in zip(stacks, put, strict=True):
        stack.extend(slots[number] for number, _ in tops)
    starts = 0, len(taken[0])
    numbered = [
        tuple((number, len(slot.ports)) for number, slot in enumerate(tops, start))
        for tops, start in zip(taken, starts, strict=True)
    ]
    return gate, numbered, put


def _changed(stack: Stack, tops: Tops, slots: int) -> Stack:
    for _, ports in tops:
        stack = stack.plus(ports, slots)
    return stack


def plan(graph: Sequence[Vertex]) -> list[Step]:
    """Return the steps that count the paths from the graph's one source to any of its exits."""
    source = next(number for number, vertex in enumerate(graph) if vertex.is_source)
    exits = [number for number, vertex in enumerate(graph) if vertex.exits]
    stacks: tuple[list[_Slot], list[_Slot]] = [], []
    before = Boundary((Stack(), Stack()), (0,))
    steps = []
    for now in range(len(graph)):
        gate, taken, put = _step_slots(graph, now, stacks)
        left, right = (_changed(before.stacks[side], taken[side], -1) for side in (0, 1))
        has_left = range(now >= exits[-1], (now >= exits[0]) + 1)
        after = Boundary(
            (_changed(left, put[0], 1), _changed(right, put[1], 1)),
            tuple((now >= source) - times for times in has_left),
        )
        steps.append(
            Step(gate, (left, right), (taken[0], taken[1]), (put[0], put[1]), before, after)
        )
        before = after
    return steps


def reversed_graph(graph: Sequence[Vertex]) -> list[Vertex]:
    """Return the same graph, to be swept from its other end."""
    last = len(graph) - 1
    return [
        vertex._replace(
            edges={port: (last - far, at) for port, (far, at) in vertex.edges.items()},
            line=-vertex.line,
        )
        for vertex in reversed(graph)
    ]
