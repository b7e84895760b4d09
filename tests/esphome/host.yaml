# The exported configuration, with the host in place of the chip and files in place of the camera.
packages:
  - !include esp32cam.yaml

external_components:
  - source: test_components

esp32: !remove
psram: !remove
wifi: !remove
ota: !remove
time: !remove
i2c: !remove
esp32_camera: !remove

host:
mdns:
  disabled: true

file_camera:
  id: files

inkmote:
  update_interval: 1h
  warm_up: 100ms
  fields:
    serial:
      text:
        name: Renamed

api:
  encryption: !remove # its library comes from PlatformIO's registry
  batch_delay: 0ms
  actions:
    - action: expect_grey
      then:
        - lambda: id(reader).expect_raw_frames(640, 480, INKMOTE_GREY);
    - action: read_and_set
      then:
        - lambda: file_camera::is_holding = true;
        - component.update: reader
        - wait_until:
            lambda: return file_camera::has_held;
        - inkmote.set_value:
            field: water
            value: "777"
        - lambda: file_camera::is_holding = false;

output:
  - id: !remove lamp_output
  - platform: template
    id: host_output
    type: float
    write_action:
      - lambda: id(files).lit = state > 0;

light:
  - id: !extend lamp
    output: host_output

binary_sensor:
  - platform: template
    name: Lit
    lambda: return id(files).lit;
