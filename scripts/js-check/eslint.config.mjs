import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc does this, and knows the browser's globals.
      "no-undef": "off",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      eqeqeq: ["error", "smart"],
      "no-duplicate-imports": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // Each of these is one function, which Rust sends by itself.
    files: ["src/browser/page/js/finish.js", "src/driver/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] },
  },
];
