"""Errors that say what to install when a device's libraries are missing or unsuitable."""

import re
from collections.abc import Sequence
from importlib.util import find_spec

from hwperf.basics.errors import RunError, missing_extra
from hwperf.basics.messages import _
from hwperf.hardware.triton_versions import OLD_CARD_INSTALL


def missing_library(reason: object) -> RunError:
    """Advises an extra to install. On Ascend, `measure` would overwrite Triton-Ascend."""
    extra = "ascend" if find_spec("torch_npu") else "measure"
    return missing_extra(extra, _("torch and Triton ({reason})", reason=reason))


def missing_triton(*, rocm: bool) -> RunError:
    """Advises how to get Triton, which comes with every build of torch but the CPU one."""
    if rocm:
        return RunError(
            _("This needs ROCm's own Triton. Install torch for ROCm again: it brings it along.")
        )
    extra = "ascend" if find_spec("torch_npu") else "interpreter"
    return missing_extra(extra, _("Triton (Linux only)"))


def torch_npu_failed(error: BaseException) -> RunError:
    """Passes on torch_npu's error, which names what it lacks: CANN's set_env.sh or a CPU torch."""
    return RunError(_("torch_npu is installed, but cannot be imported: {reason}", reason=error))


def check_architecture(name: str, capability: tuple[int, int], built_for: Sequence[str]) -> None:
    """Refuses a torch build that has no kernels for this GPU.

    Machine code runs on later cards of the same major version, and PTX on any later card.
    """
    found = (re.fullmatch(r"(sm|compute)_(\d+)(\d)[a-z]?", entry) for entry in built_for)
    builds = [(match[1], (int(match[2]), int(match[3]))) for match in found if match]
    earlier = [(form, built) for form, built in builds if built <= capability]
    if not builds or any(form == "compute" or built[0] == capability[0] for form, built in earlier):
        return
    message = _(
        "This torch has no kernels for {device} (sm_{major}{minor}), only for {built}. Install one "
        "that has: {command}",
        device=name,
        major=capability[0],
        minor=capability[1],
        built=" ".join(built_for),
        command="pip install --upgrade torch" if earlier else OLD_CARD_INSTALL,
    )
    raise RunError(message)
