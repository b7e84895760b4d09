name: firmware
on: [push, pull_request]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        board: [nucleo_f446re, nucleo_h743zi, esp32, esp32s3, esp32c3, esp32cam, xiao_esp32s3]
        flags: ["", "-DINKMOTE_USE_NATIVE", "-DINKMOTE_USE_TFLM"]
        include:
          - board: stm32f405
            packages: gcc-arm-none-eabi libnewlib-arm-none-eabi
          - board: cortex_m4
            packages: gcc-arm-none-eabi libnewlib-arm-none-eabi
          - board: cortex_m55
            packages: gcc-arm-none-eabi libnewlib-arm-none-eabi
          - board: cortex_m0plus
            packages: gcc-arm-none-eabi libnewlib-arm-none-eabi
          - board: rv32imc
            packages: gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf
          - board: xtensa
            packages: gcc-xtensa-lx106 picolibc-xtensa-lx106-elf
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: matrix.packages
        run: sudo apt-get update && sudo apt-get install -y ${{ matrix.packages }}
      - run: pip install .
      - run: inkmote export latin --out firmware/app/model
      - run: pio run -e ${{ matrix.board }}
        env:
          PLATFORMIO_BUILD_FLAGS: ${{ matrix.flags }}
  esphome:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        board: [esp32cam, xiao_esp32s3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install .
      - run: python -m venv .venv && .venv/bin/pip install -r tests/esphome/requirements.txt
      - run: |
          printf '[fields.water]\npattern = "[0-9]{8}"\ndecimals = 3\n' > fields.toml
          inkmote export --fields fields.toml --esphome build
          printf 'wifi_ssid: none\nwifi_password: placeholder\n' > build/secrets.yaml
      - run: .venv/bin/esphome compile build/${{ matrix.board }}.yaml
