// npm runs this after an install from a clone or a git URL. Plain JavaScript: there may be no tsx yet.
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

// For `npm install -g <git URL>`, npm passes -g on to the install that it runs in its temporary clone.
// That brings no build tools, and leaves a link to the clone where the package is about to be unpacked.
if (!fs.existsSync("node_modules/tsx")) {
  execSync("npm ci --global=false --include=dev --ignore-scripts", { stdio: "inherit" });
}
const inTemporaryClone = process.cwd().includes(path.join("_cacache", "tmp", "git-clone"));
const innerInstallIsOver = !process.env._PACOTE_NO_PREPARE_;
if (inTemporaryClone && innerInstallIsOver) {
  const lib = process.platform === "win32" ? "" : "lib";
  const installed = path.join(process.env.npm_config_global_prefix ?? "", lib, "node_modules", "wiredbg");
  if (fs.existsSync(installed) && fs.realpathSync(installed) === process.cwd()) {
    fs.unlinkSync(installed);
    fs.mkdirSync(installed);
  }
}

execSync("npm run build --global=false", { stdio: "inherit" });
