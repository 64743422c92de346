"""Writes FFT tokens whose sides are cut into bricks, and starts ranks for them."""

import itertools
import math

# On this machine alone, and through shared memory.
MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost"
          " --mca oob_tcp_if_include lo --mca plm isolated --mca pml ob1 --mca btl self,vader"
          " --mca mpi_yield_when_idle 1")


def mpi(ranks, *options):
    return "--mpi-launcher", " ".join([MPIRUN, "-n", str(ranks), *options])


def joined(numbers):
    return "_".join(map(str, numbers))


def brick(lower, upper, rank=0, dev=0, strides=None):
    extents = [b - a for a, b in zip(lower, upper)]
    strides = strides or [math.prod(extents[axis + 1:]) for axis in range(len(extents))]
    return (f"brick_lower_{joined(lower)}_upper_{joined(upper)}_stride_{joined(strides)}"
            + (f"_rank_{rank}" if rank else "") + f"_dev_{dev}")


def field(shape, cuts, places):
    """`cuts` gives some axes their number of parts, or their bounds; the last part is shortest."""
    def bounds(axis):
        cut = cuts.get(axis, 1)
        if isinstance(cut, list):
            return cut
        return [*range(0, shape[axis], -(-shape[axis] // cut)), shape[axis]]

    boxes = itertools.product(*(itertools.pairwise(bounds(axis)) for axis in range(len(shape))))
    return "_".join(brick(*zip(*box), *place) for box, place in zip(boxes, places))


def on_ranks(*order):
    return [(rank, 0) for rank in order or range(64)]


ON_DEVICES = [(0, dev) for dev in range(64)]


def token(kind, lengths, cut_in, cut_out, places=None, precision="single", placement="op", batch=1):
    """Axis 0 is the batch. A side whose cuts are None has no field."""
    shapes = [[batch, *lengths], [batch, *lengths]]
    if kind.startswith("real"):
        shapes[kind == "real_forward"][-1] = lengths[-1] // 2 + 1
    words = [f"{kind}_len_{joined(lengths)}_{precision}_{placement}_batch_{batch}"]
    for name, shape, cuts in zip(["ifield", "ofield"], shapes, [cut_in, cut_out]):
        if cuts is not None:
            words += [name, field(shape, cuts, places or on_ranks())]
    return "_".join(words)
