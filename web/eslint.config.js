import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Text from bots must stay text: build elements with dom.js.",
}));

const relativeImports = {
  regex: "^\\.",
  message: "A page finds its modules through an import map: write referee/PATH.",
};

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  {
    files: ["src/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...markupSinks],
      "no-restricted-imports": ["error", { patterns: [relativeImports] }],
    },
  },
  { files: ["host.cjs"], languageOptions: { globals: globals.node } },
  { files: ["test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
