import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["*", "!host_tools"] },
  {
    files: ["host_tools/inkmote/studio/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Labels and file names must stay text: build elements with dom.js.",
        },
      ],
    },
  },
];
