import js from "@eslint/js";

export default [
  { ignores: [".venv"] },
  js.configs.recommended,
  // A page's scripts share one scope, so tsc is the one to find undefined names.
  { rules: { "no-undef": "off" } },
  { files: ["**/*.js"], languageOptions: { sourceType: "script" } },
];
