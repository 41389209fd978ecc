// Builds ../bundle from src, with the licences of the packages in it. With --check, compares it instead.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const options = {
  outdir: "../bundle",
  bundle: true,
  minify: true,
  target: "es2023",
  lineLimit: 200,
  metafile: true,
  write: false,
};
const { outputFiles, metafile } = await build({ ...options, entryPoints: { page: "src/main.tsx" } });
const widget = await build({ ...options, entryPoints: ["src/widget.ts"], format: "esm" });

function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
}

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const files = [...outputFiles, ...widget.outputFiles].map(({ path, text }) => [basename(path), text]);
files.push(["LICENSES.txt", [...new Set(folders)].sort().map(licence).join("\n\n")]);

mkdirSync("../bundle", { recursive: true });
for (const [name, text] of files) {
  if (!process.argv.includes("--check")) writeFileSync(`../bundle/${name}`, text);
  else if (readFileSync(`../bundle/${name}`, "utf8") !== text)
    throw new Error(`bundle/${name} is out of date: run make page`);
}
