// npm runs this after an install from a clone or a git URL. Plain JavaScript: there may be no tsx yet.
import { execSync } from "node:child_process";
import fs from "node:fs";

// For `npm install -g <git URL>`, npm passes -g on to its own install here, and so installs no build tools.
if (!fs.existsSync("node_modules/tsx")) {
  execSync("npm ci --global=false --include=dev --ignore-scripts", { stdio: "inherit" });
}
execSync("npm run build --global=false", { stdio: "inherit" });
