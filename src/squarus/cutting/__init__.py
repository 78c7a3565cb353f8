"""Cutting a board into congruent pieces.

`api` chooses the method. Rectangles in two and squares in a pinwheel are counted by a sweep
(`turning`, `folding`). Other boards, and all lists, come from a search: by the motion between the
pieces (`chains`, `lines`), or by the shape of the piece (`candidates`, `tiling`).
"""
