import manifest from "../../package.json" with { type: "json" };

/** How wiredbg introduces itself to peers and in recordings. */
export const IDENTITY: { name: string; version: string } = { name: manifest.name, version: manifest.version };
