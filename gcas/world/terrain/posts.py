"""Rectangles of posts, and the bounded caches that hold them."""

from collections.abc import Callable, Iterator
from itertools import product
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32

BLOCK_POSTS = 256


class Box(NamedTuple):
    """The rows from `top` up to `bottom` and the columns from `left` up to `right`, the far ends left out."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def around(cls, columns: Floats, rows: Floats) -> "Box":
        """The corners of every cell that holds one of these positions."""
        top, left, bottom, right = np.floor([rows.min(), columns.min(), rows.max(), columns.max()])
        return cls(int(top), int(left), int(bottom) + 2, int(right) + 2)

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.bottom - self.top, 0), max(self.right - self.left, 0)

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def grown(self, posts: int) -> "Box":
        return Box(self.top - posts, self.left - posts, self.bottom + posts, self.right + posts)

    def moved(self, rows: int, columns: int) -> "Box":
        return Box(self.top + rows, self.left + columns, self.bottom + rows, self.right + columns)

    def overlap(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def within(self, outer: "Box") -> tuple[slice, slice]:
        """Where this box lies in an array that holds `outer`."""
        top, left, bottom, right = self.moved(-outer.top, -outer.left)
        return slice(top, bottom), slice(left, right)

    def blocks(self, size: int) -> Iterator["Box"]:
        """The squares of a fixed lattice that this box touches."""
        tops = range(self.top // size * size, self.bottom, size)
        lefts = range(self.left // size * size, self.right, size)
        return (Box(top, left, top + size, left + size) for top, left in product(tops, lefts))


class Posts(NamedTuple):
    """Heights, and which of them the source lacks. NaN is off the map, or a void that is not filled yet."""

    heights_m: Floats32
    void: NDArray[np.bool_]

    @classmethod
    def off_map(cls, box: Box) -> "Posts":
        return cls(np.full(box.shape, np.nan, np.float32), np.zeros(box.shape, np.bool_))

    def cut(self, part: tuple[slice, slice]) -> "Posts":
        return Posts(self.heights_m[part].copy(), self.void[part].copy())


Reader = Callable[[Box], Posts]
BlockCache = Callable[[Reader, Box], Posts]


def block_cache(megabytes: int) -> BlockCache:
    kept: LRUCache[object, Posts] = LRUCache(megabytes * 2**20, lambda posts: sum(part.nbytes for part in posts))
    return cached(kept, lock=Lock())(lambda read, block: read(block))


_NATIVE_BLOCKS = block_cache(192)


def in_blocks(read: Reader, size: int = BLOCK_POSTS, cache: BlockCache = _NATIVE_BLOCKS) -> Reader:
    """Ask `read` only for fixed squares, and keep them. A post then has one value, whatever box it is read through."""

    def assemble(box: Box) -> Posts:
        posts = Posts(np.empty(box.shape, np.float32), np.empty(box.shape, np.bool_))
        for block in box.blocks(size):
            shared = block.overlap(box)
            for whole, part in zip(posts, cache(read, block), strict=True):
                whole[shared.within(box)] = part[shared.within(block)]
        return posts

    return assemble


def mirrored(read: Reader, edges: Box) -> Reader:
    """Reflect the ground about the outermost posts of `edges`, without end."""

    def reflect(box: Box) -> Posts:
        if box.overlap(edges) == box:
            return read(box)
        rows = fold(np.arange(box.top, box.bottom, dtype=float), edges.top, edges.bottom - 1).astype(int)
        columns = fold(np.arange(box.left, box.right, dtype=float), edges.left, edges.right - 1).astype(int)
        inner = Box(int(rows.min()), int(columns.min()), int(rows.max()) + 1, int(columns.max()) + 1)
        heights_m, void = read(inner)
        rows, columns = rows - inner.top, columns - inner.left
        return Posts(
            heights_m.take(columns, axis=1).take(rows, axis=0),
            void.take(columns, axis=1).take(rows, axis=0) if void.any() else np.zeros(box.shape, np.bool_),
        )

    return reflect


def fold(positions: Floats, first: int, last: int) -> Floats:
    """Where positions on an endlessly mirrored axis lie between `first` and `last`."""
    span = last - first
    return last - np.abs((positions - first) % (2 * span) - span)
