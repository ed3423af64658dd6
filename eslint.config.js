import js from "@eslint/js";
import globals from "globals";

// Users' text stays text, so nothing is ever parsed as HTML.
const parsers = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: [".venv/", "build/", "dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      complexity: ["error", 12],
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...parsers.map((property) => ({ property }))],
    },
  },
  { files: ["xlreg/web/site/*"], languageOptions: { globals: globals.worker } },
  {
    files: ["xlreg/web/static/office/*"],
    languageOptions: { globals: { CustomFunctions: false, Excel: false, Office: false } },
  },
];
