"""The rows of a job's total."""

from typing import Literal

from .._result import Record
from ._prediction import PredictedLaunch

Grouping = Literal["kernel", "kind", "range", "module", "operator", "line"]


class CallTotal(Record):
    """All calls of a library with one shape."""

    name: str
    """Short and readable, and the same on every card."""
    calls: int
    """How many there are."""
    seconds: float
    """Their durations as a profiler shows them, without the gaps between launches."""
    share: float
    """Of the job's time."""
    bottleneck: str
    """Of those that take the most time."""


class CopyTotal(CallTotal):
    """All copies or memsets of one kind."""

    bytes: float
    """In all."""


class LaunchTotal(Record):
    """The calls of a kernel that do the same work."""

    grid: list[int]
    """Three sides."""
    block: list[int]
    """Three sides."""
    calls: int
    """How many there are."""
    seconds: float
    """Their durations."""


class KernelTotal(CallTotal):
    """All calls of a kernel."""

    mangled: str
    """Its symbol in a program. For other jobs, its full name."""
    guesses_data: bool
    """Whether its addresses or branches depend on other kernels' outputs, which are unknown."""
    launches: list[LaunchTotal]
    """Longest first."""


class StepTotal(Record):
    """One step of a job."""

    name: str
    """Different from the other steps'."""
    kind: Literal["kernel", "copy", "library"]
    """What it is."""
    repeat: int
    """How often it runs."""
    each_seconds: float
    """On average, with the gap after it."""
    seconds: float
    """Of all its runs."""
    bottleneck: str
    """What limits it."""
    prediction: PredictedLaunch
    """Only for a kernel: of its launch that takes the most time."""


class GroupTotal(Record):
    """All work of one kind, range, module, operator or line."""

    name: str
    """A `*` stands for a number, where numbered ranges or modules that are alike have become one."""
    calls: int
    """Of kernels, libraries and copies."""
    seconds: float
    """Their durations."""
    share: float
    """Of the card's time, or for "idle" of the elapsed time."""


class KindTotal(GroupTotal):
    """All work of one kind, such as "products" or "elementwise"."""

    longest: str
    """The kernel, call or copy that takes the most of it."""


class OperatorTotal(GroupTotal):
    """All work that one operator or line asks for."""

    host_seconds: float
    """The host's time in it or on the way to its calls, waits included."""


class RangeTotal(OperatorTotal):
    """All work within the marked ranges of one name."""

    own_seconds: float
    """Without the ranges within it."""
    entries: int
    """How often the program entered it."""


class ModuleTotal(OperatorTotal):
    """All work of one of PyTorch's modules, forward and backward."""

    own_seconds: float
    """Without the modules within it."""
    type: str
    """The name of its class."""


class RepeatingStep(Record):
    """The work that a program asks for again and again. Each time is the median over the steps."""

    repeats: int
    """How often it runs."""
    calls: int
    """Its kernels, library calls and copies."""
    waits: int
    """How often the host waits for the card in it."""
    seconds: float
    """How long the card is busy."""
    host_seconds: float
    """How long the host is at work, without its waits."""
    elapsed_seconds: float
    """From the end of one step to the end of the next."""
    set_up_seconds: float
    """What elapses before the first step that is as fast as the others."""


class JobAdvice(Record):
    """A change to one kernel of a job, or to the program around the kernels."""

    kernel: str
    """Its name, or empty for a change to the program."""
    kind: str
    """As of a kernel's own advice, or one of those in docs/reports.md."""
    seconds: float
    """The card's time once the change is made."""
    saved_seconds: float
    """The gain in the card's time."""
    elapsed_seconds: float
    """The elapsed time once the change is made."""
    saved_elapsed_seconds: float
    """The gain in that."""
    saved_step_seconds: float
    """The gain in the elapsed time of the step that repeats, or 0 if none does."""
    upper_bound: bool
    """Whether the change has a cost that the model cannot see."""
    file: str
    """Empty without line information."""
    line: int
    """In that file."""
    text: str
    """What to change."""


class CountedCall(Record):
    """Something that a program did."""

    name: str
    """Of the function or kernel."""
    calls: int
    """How often."""
