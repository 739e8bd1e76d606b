// npm runs this before it packs. It adds the shipped weights, the licence and the types for CommonJS.

import { copyFileSync } from "node:fs";

for (const players of [2, 4]) {
	const shipped = `../agents/guinote_agents/policy/policies/policy-v2-${players}p.safetensors`;
	copyFileSync(shipped, `policy-${players}p.safetensors`);
}
copyFileSync("../LICENSE", "LICENSE");
copyFileSync("index.d.ts", "index.d.cts");
