"""The errors for faults of the input, the set-up or the device, as distinct from bugs."""


class InkmoteError(Exception):
    """Its message is one line that names the cause and the remedy."""

    def about(self, path: object) -> str:
        """The message, naming the file once."""
        return str(self) if str(self).startswith(f"{path}:") else f"{path}: {self}"


class DeviceError(InkmoteError):
    """The device is gone or unfit, so no later line will fare better."""
