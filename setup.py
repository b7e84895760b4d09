"""Compiles the firmware's C core as an extension, and puts the firmware and models in the wheel."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

LEFT_OUT = shutil.ignore_patterns("__pycache__", "checkpoint.npz", "model", "managed_components")


class BuildWithShippedFiles(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        shipped = Path(self.build_lib, "inkmote", "shipped")
        shutil.rmtree(shipped, ignore_errors=True)
        for folder in ("firmware", "models"):
            shutil.copytree(folder, shipped / folder, ignore=LEFT_OUT)
        for file in ("platformio.ini", "CMakeLists.txt", "sdkconfig.defaults"):
            shutil.copy(file, shipped)


setup(
    cffi_modules=["host_tools/build_core.py:builder"],
    cmdclass={"build_py": BuildWithShippedFiles},
)
