// Evaluates one expression of a form; see `src/worker/expression.rs`.

type Expression = (values: unknown, asText: (value: unknown) => string) => unknown;

const { parse, stringify } = JSON;
const { deleteProperty } = Reflect;
const { keys } = Object;
const root = globalThis;

deleteProperty(root, "queueMicrotask");
const helpers = new Set(keys(root));

const asText = (value: unknown) => (typeof value === "string" ? value : String(stringify(value)));
const wellFormed = (_key: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);

export default function evaluate(expression: Expression, values: string) {
  try {
    return stringify(expression(parse(values), asText), wellFormed);
  } finally {
    // An assignment without `let` must not reach the next expression.
    for (const name of keys(root)) if (!helpers.has(name)) deleteProperty(root, name);
  }
}
