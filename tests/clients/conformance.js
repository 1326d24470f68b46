// Usage: node conformance.js URL TOKEN REVISION SCENARIO
// Runs one scenario of the official conformance suite. The suite cannot send a token, so it talks
// to a relay on loopback that adds one.
import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";
import { register } from "node:module";

const [url, token, revision, scenario] = process.argv.slice(2);
const target = new URL(url);

const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  for (const name of ["host", "origin"].filter((name) => headers[name])) {
    headers[name] = headers[name].replace(`:${relay.address().port}`, `:${target.port}`);
  }
  const forwarded = request(target, { method: incoming.method, headers }, (response) => {
    outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
    response.pipe(outgoing);
  });
  forwarded.on("error", () => outgoing.destroy());
  outgoing.on("close", () => forwarded.destroy());
  incoming.pipe(forwarded);
});
await once(relay.listen(0, "127.0.0.1").unref(), "listening");

// The suite imports `globSync`, which Node 20 lacks and no server scenario calls.
if (!fs.globSync) {
  const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const filledIn = module('export * from "node:fs"; export { default } from "node:fs"; export let globSync;');
  const hook = `export const resolve = (name, context, next) => next(name === "fs" ? "${filledIn}" : name, context);`;
  register(module(hook));
}

const relayUrl = `http://127.0.0.1:${relay.address().port}${target.pathname}`;
process.argv.splice(2, Infinity, "server", "--url", relayUrl, "--scenario", scenario, "--spec-version", revision);
await import("@modelcontextprotocol/conformance/dist/index.js");
