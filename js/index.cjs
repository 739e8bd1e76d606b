// For `require` in Node 18 and Jest, which cannot load an ES module. Bundlers take index.js itself.
// That file imports nothing, so without the word `export` it is a plain function body.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const source = readFileSync(join(__dirname, "index.js"), "utf8");
const names = Array.from(source.matchAll(/^export \w+ (\w+)/gm), (match) => match[1]);
module.exports = new Function(`"use strict"; ${source.replace(/^export /gm, "")} return { ${names} };`)();
