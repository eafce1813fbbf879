// What the server offers, free of any SDK or transport.
export const SERVER_INFO = { name: "sdk-server", version: "4.5.6" };
export const CAPABILITIES = { tools: {}, prompts: {}, resources: {} };

const PAGE_SIZE = 2;

const objectSchema = (properties = {}, required = []) => ({ type: "object", properties, required });
const text = (value) => ({ type: "text", text: String(value) });

const TOOLS = [
  {
    name: "echo",
    description: "Returns its text",
    inputSchema: objectSchema({ text: { type: "string" } }),
    run: (input) => ({ content: [text(input.text ?? "nothing to echo")] }),
  },
  {
    name: "add",
    description: "Adds two numbers",
    inputSchema: objectSchema({ a: { type: "number" }, b: { type: "number" } }, ["a", "b"]),
    run: ({ a, b }) =>
      typeof a === "number" && typeof b === "number"
        ? { content: [text(a + b)] }
        : { content: [text("a and b must be numbers")], isError: true },
  },
  ...[3, 4, 5].map((n) => ({
    name: `tool_${n}`,
    description: "Returns its own name",
    inputSchema: objectSchema(),
    run: () => ({ content: [text(`tool_${n}`)] }),
  })),
];
const PROMPTS = [1, 2, 3].map((n) => ({ name: `prompt_${n}` }));
const RESOURCES = [1, 2, 3].map((n) => ({ name: `resource_${n}`, uri: `test://resource/${n}` }));
const TEMPLATES = [1, 2, 3].map((n) => ({ name: `template_${n}`, uriTemplate: `test://template/${n}/{id}` }));

// Both SDKs turn a thrown error's `code` into the JSON-RPC code.
const invalidParams = (message) => Object.assign(new Error(message), { code: -32602 });

function pager(key, items) {
  return ({ cursor = "from-0" } = {}) => {
    const start = Number(/^from-(\d+)$/.exec(cursor)?.[1]);
    if (!(start < items.length)) throw invalidParams(`Unknown cursor: ${cursor}`);
    const end = start + PAGE_SIZE;
    return { [key]: items.slice(start, end), ...(end < items.length && { nextCursor: `from-${end}` }) };
  };
}

function find(items, key, value) {
  const item = items.find((candidate) => candidate[key] === value);
  if (!item) throw invalidParams(`Unknown ${key}: ${value}`);
  return item;
}

const listedTools = TOOLS.map(({ run: _, ...tool }) => tool);

/** Method name to a function from params to result. */
export const HANDLERS = {
  "tools/list": pager("tools", listedTools),
  "prompts/list": pager("prompts", PROMPTS),
  "resources/list": pager("resources", RESOURCES),
  "resources/templates/list": pager("resourceTemplates", TEMPLATES),
  "tools/call": (params) => find(TOOLS, "name", params.name).run(params.arguments ?? {}),
  "prompts/get": ({ name }) => ({ messages: [{ role: "user", content: text(find(PROMPTS, "name", name).name) }] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: find(RESOURCES, "uri", uri).name }] }),
};
