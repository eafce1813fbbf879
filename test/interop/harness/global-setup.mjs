export { assertIsolated as setup } from "./namespace.mjs";
