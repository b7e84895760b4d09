"""PlatformIO builder for the bare-metal ports. Its `custom_` options are in platformio.ini."""

from SCons.Script import AlwaysBuild, Default, DefaultEnvironment

env = DefaultEnvironment()
prefix = env.GetProjectOption("custom_toolchain")
machine = env.GetProjectOption("custom_machine").split()

env.Replace(
    AR=f"{prefix}ar",
    CC=f"{prefix}gcc",
    CXX=f"{prefix}g++",
    RANLIB=f"{prefix}ranlib",
    PROGNAME="firmware",
    PROGSUFFIX=".elf",
    LDSCRIPT_PATH="$PROJECT_SRC_DIR/ports/$PIOENV/memory.ld",
)
env.Append(
    CCFLAGS=[*machine, "-ffunction-sections", "-fdata-sections"],
    LINKFLAGS=[*machine, "-nostartfiles", "-Wl,--gc-sections"],
    LIBPATH=["$PROJECT_SRC_DIR/ports"],
)

elf = env.BuildProgram()
binary = env.Command("$BUILD_DIR/firmware.bin", elf, f"{prefix}objcopy -O binary $SOURCE $TARGET")
AlwaysBuild(env.Alias("upload", binary, "$UPLOADCMD"))
Default(binary)
