dependencies:
  espressif/esp32-camera: "==2.1.7"
