import js from "@eslint/js";

export default [
  { ignores: [".venv"] },
  js.configs.recommended,
  // A page's scripts share one scope, so tsc is the one to find undefined names.
  { files: ["**/*.js"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
];
