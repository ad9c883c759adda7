// Run from the repository's root, by .ci/lint.d/forensics.sh.
import js from "@eslint/js";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))],
      // tsc checks names, and knows the browser's.
      "no-undef": "off",
      "prefer-const": "error",
    },
  },
];
