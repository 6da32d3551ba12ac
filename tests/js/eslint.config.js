import js from "@eslint/js";
import globals from "globals";

// It is run from the top of the repository.
export default [
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["src/board/**", "examples/**"], languageOptions: { globals: globals.browser } },
];
