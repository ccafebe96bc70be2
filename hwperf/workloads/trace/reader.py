"""Reads a trace's events, and adds up the device time of each distinct operator call."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import PathLike, read_unzipped
from hwperf.basics.groups import grouped
from hwperf.basics.limits import MAX_TRACE_BYTES
from hwperf.basics.messages import _
from hwperf.basics.notes import add_note
from hwperf.hardware.catalogue import spec_named
from hwperf.hardware.spec import Hardware
from hwperf.workloads.operators.call import Call, OperatorKind
from hwperf.workloads.trace.arguments import arguments_of, narrowest_float

Event = Mapping[str, Any]
_OPERATOR, _ON_DEVICE = "cpu_op", ("kernel", "gpu_memcpy", "gpu_memset")
_TF32 = re.compile("tf32|tensorop_s1688")
_OVER_A_LINK = re.compile("^Memcpy (HtoD|DtoH|PtoP)|nccl")  # transfers have no rule


class Measured(NamedTuple):
    calls: int
    time_s: float


@dataclass(frozen=True, kw_only=True)
class Trace:
    name: str
    device_name: str
    hardware: Hardware | None  # None if no spec matches the device
    calls: Mapping[Call, Measured]  # a kernel with no operator is a call without arguments
    wall_s: float  # the time from the start of the first kernel to the end of the last

    @property
    def known_hardware(self) -> Hardware:
        if self.hardware is None:
            message = _(
                "No spec matches the trace's device {device}. Pass --hw with a name or a file.",
                device=quoted(self.device_name),
            )
            raise InputError(message)
        return self.hardware


def _drop_unused_event(parsed: dict[str, Any]) -> dict[str, Any] | None:
    """Discards an event of no use here as soon as it is parsed, which saves much memory."""
    is_other = "ph" in parsed and parsed.get("cat") not in (_OPERATOR, *_ON_DEVICE)
    return None if is_other else parsed


def _kind_from_kernels(kernels: str) -> OperatorKind:
    """Classifies an operator by the names of the kernels that it launched."""
    if "reduce_kernel" in kernels:
        return OperatorKind.REDUCTION
    is_indexed = "index_elementwise" in kernels or "scatter_gather" in kernels
    is_pointwise = "elementwise_kernel" in kernels and not is_indexed
    return OperatorKind.POINTWISE if is_pointwise else OperatorKind.OTHER


def _external_id(event: Event) -> Any:
    return event.get("args", {}).get("External id")


def _timed_calls(
    operators: Sequence[Event], kernels: Sequence[Event]
) -> Iterator[tuple[Call, float]]:
    """Yields each call with its device time in microseconds.

    A kernel's external id is that of the innermost operator that launched it.
    """
    by_id, list_dtype = {_external_id(event): event for event in operators}, "fp32"
    for key, launched in grouped(kernels, _external_id).items():
        names, operator = " ".join(event["name"] for event in launched), key and by_id.get(key)
        has_shapes = operator and "Input Dims" in operator["args"]
        if not operator or not has_shapes or _OVER_A_LINK.search(names):
            yield from ((Call(event["name"], ()), event["dur"]) for event in launched)
            continue
        list_dtype = narrowest_float(operator["args"]) or list_dtype
        if width := re.search(r"OpaqueType<([24])u?>", names):  # cat's kernel tells its dtype
            list_dtype = "fp32" if width[1] == "4" else "fp16"
        name, arguments = operator["name"], arguments_of(operator["args"], list_dtype)
        kind = _kind_from_kernels(names) if name.startswith("aten::") else OperatorKind.OTHER
        call = Call(name.removeprefix("aten::"), arguments, kind, bool(_TF32.search(names)))
        yield call, sum(event["dur"] for event in launched)


def _check(operators: Sequence[Event], kernels: Sequence[Event]) -> None:
    if not kernels:
        raise InputError(
            _(
                "no work on a device was recorded. Run the model on a GPU, and profile it with "
                "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"
            )
        )
    if not any("Input Dims" in event.get("args", ()) for event in operators):
        raise InputError(
            _(
                "no shapes were recorded. Profile with record_shapes=True, and with "
                "ProfilerActivity.CPU among the activities"
            )
        )
    durations = [event["dur"] for event in kernels]
    if not all(0 <= duration < math.inf for duration in durations) or not any(durations):
        raise InputError(_("its kernels' durations are not times"))


def _trace_of(name: str, data: Any) -> Trace:
    events = [event for event in data["traceEvents"] if event]
    operators = [event for event in events if event.get("cat") == _OPERATOR]
    kernels = [event for event in events if event.get("cat") in _ON_DEVICE]
    _check(operators, kernels)
    calls: dict[Call, Measured] = {}
    for call, microseconds in _timed_calls(operators, kernels):
        before = calls.get(call, Measured(0, 0))
        calls[call] = Measured(before.calls + 1, before.time_s + microseconds / 1e6)
    device_ids = list(grouped(kernels, lambda event: event.get("args", {}).get("device", 0)))
    if len(device_ids) > 1:
        add_note(_("The work of {count} devices is added up.", count=len(device_ids)))
    devices = data.get("deviceProperties") or [{}]
    device = next((d for d in devices if d.get("id") == device_ids[0]), devices[0])
    device_name = str(device.get("name", ""))
    first, last = min(e["ts"] for e in kernels), max(e["ts"] + e["dur"] for e in kernels)
    return Trace(
        name=name,
        device_name=device_name,
        hardware=spec_named(device_name, int(device.get("totalGlobalMem", 0))),
        calls=calls,
        wall_s=(last - first) / 1e6,
    )


def read_trace(path: PathLike) -> Trace:
    text = read_unzipped(path, MAX_TRACE_BYTES).decode("utf-8-sig", errors="replace")
    try:
        data = json.loads(text, object_hook=_drop_unused_event, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(_("not JSON, or cut short ({reason})", reason=error)).at(path) from None
    try:
        return _trace_of(Path(path).name, data)
    except InputError as error:
        raise error.at(path) from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        message = _(
            "not a trace as torch.profiler's export_chrome_trace writes it ({reason})",
            reason=repr(error),
        )
        raise InputError(message).at(path) from None
