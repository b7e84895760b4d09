# Each target installs what it needs on Debian: system packages with apt, Python ones in .venv.

BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
NPM := $(if $(shell command -v npm),,npm)
SYSTEM := build-essential python3-dev python3-venv gcc-arm-none-eabi libnewlib-arm-none-eabi \
  qemu-system-arm fonts-dejavu-core fonts-liberation2 fonts-sil-charis fonts-crosextra-carlito \
  libfribidi0 fonts-sil-harmattan
TEST_SYSTEM := git gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc fonts-dseg \
  fonts-sil-lateef qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-xtensa-lx106 \
  picolibc-xtensa-lx106-elf iproute2 libjpeg-dev chromium $(NPM)
CORE := pyproject.toml setup.py host_tools/build_core.py firmware/app/protocol.h \
  $(shell find firmware/src -name '*.[ch]')
FONTS := $(HOME)/.local/share/fonts/inkmote

apt = @test "$$(dpkg-query -W -f '$${Status}\n' $(1) 2>&1 | sort -u)" = "install ok installed" || \
  { $(SUDO) apt-get update && $(SUDO) apt-get install -y --no-install-recommends $(1); }

QUICK := reading regions patterns fields formats images

.PHONY: demo test quick lint fonts system test-system

demo: .venv/synth.installed
	rm -rf build/demo
	$(BIN)/inkmote synth latin --held-out --count 12 --out build/demo
	$(BIN)/inkmote bench build/demo --emulate stm32f405
	$(BIN)/python benchmarks/picture.py build/demo/frame.png
	$(BIN)/inkmote read --page build/demo/frame.png --emulate stm32f405 --draw build/demo/read.png

test: .venv/dev.installed .venv/esphome/installed test-system
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# About a minute: the core, through the host.
quick: .venv/dev.installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(QUICK:%=tests/test_%.py)

lint: .venv/dev.installed
	$(if $(NPM),$(call apt,npm))
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $$(git ls-files '*.c' '*.h' '*.cpp' '*.ino')
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	npm run lint

# Every face that the shipped recipes draw with.
fonts:
	$(call apt,$(shell cat fonts/debian.txt) $(NPM))
	npm install --prefix fonts --no-package-lock --ignore-scripts --no-audit --no-fund
	mkdir -p $(FONTS)
	cp fonts/node_modules/@fontsource/*/files/*-latin-[479]00-normal.woff $(FONTS)
	cp fonts/node_modules/@fontsource/*/files/*-latin-[47]00-italic.woff $(FONTS)
	cp fonts/node_modules/@fontsource/*/files/*-tifinagh-[479]00-normal.woff $(FONTS)
	rm $(FONTS)/tirra-latin-*  # or they would hide its Tifinagh, which has the same name
	npm install --prefix fonts/arabic --no-package-lock --ignore-scripts --no-audit --no-fund
	cp fonts/arabic/node_modules/@fontsource/*/files/*-arabic-[47]00-normal.woff $(FONTS)

system:
	$(call apt,$(SYSTEM))

test-system:
	$(call apt,$(TEST_SYSTEM))

# ESPHome pins another PlatformIO, so it has an environment of its own. It brings aioesphomeapi.
.venv/esphome/installed: tests/esphome/requirements.txt | .venv/dev.installed
	python3 -m venv --without-pip .venv/esphome
	$(BIN)/pip --python .venv/esphome/bin/python install --quiet --no-compile --requirement $<
	touch $@

.venv/%.installed: $(CORE) | system
	test -x $(BIN)/pip || python3 -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[$*]'
	touch $@
